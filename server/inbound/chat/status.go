package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bdx/models"
	"bdx/server/api"
)

// missionsShown is how many of a project's missions the overview names.
const missionsShown = 5

func (r *Router) status(ctx context.Context, by models.Caller, in Input) (string, error) {
	all, err := r.Commands.Projects(ctx, by)
	if err != nil {
		return "", err
	}
	named := strings.ToLower(cmp.Or(in.Target, in.Project))
	if i := slices.IndexFunc(all.Projects, func(p api.Project) bool { return p.ID == named }); i >= 0 {
		return r.overview(ctx, by, all.Projects[i:i+1])
	}
	if named == "" {
		return r.overview(ctx, by, all.Projects)
	}
	m, err := r.mission(ctx, by, in)
	if err != nil {
		return "", err
	}
	lines := []string{headline(m), m.ID, m.WaitReason, m.ErrorMessage, m.GitPRURL, m.ResultSummary}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"), nil
}

// overview gives each project's counts and its live missions, or else its
// latest. Busy projects come first, as a long reply is cut.
func (r *Router) overview(ctx context.Context, by models.Caller, projects []api.Project) (string, error) {
	var busy, idle []string
	for _, p := range projects {
		page, err := r.Commands.Missions(ctx, by, api.MissionQuery{ProjectID: p.ID, Live: true, Limit: missionsShown})
		live, group := page.Total, &busy
		if err == nil && live == 0 {
			group = &idle
			page, err = r.Commands.Missions(ctx, by, api.MissionQuery{ProjectID: p.ID, Limit: 1})
		}
		if err != nil {
			return "", err
		}
		*group = append(*group, fmt.Sprintf("%s: %d live, %d ready, %d open", p.ID, live, p.Counts.Ready, p.Counts.Open))
		for _, m := range page.Missions {
			*group = append(*group, "• "+Fit(headline(m), 160))
		}
	}
	return cmp.Or(strings.Join(append(busy, idle...), "\n"), "bdx has no projects."), nil
}

func headline(m api.Mission) string {
	state := string(m.Status)
	if m.CancelRequested {
		state += ", being cancelled"
	} else if m.Attention != "" {
		state += ", " + strings.ReplaceAll(string(m.Attention), "_", " ")
	}
	return fmt.Sprintf("%s (%s): %s", m.Errand(), state, m.Title)
}
