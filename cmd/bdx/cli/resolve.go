package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bdx/models"
	"bdx/server/api"
)

const maxStdin = 1 << 20

// text returns the words of args, or standard input if args is just "-".
func (s *session) text(args []string) (string, error) {
	if !slices.Equal(args, []string{"-"}) {
		return strings.Join(args, " "), nil
	}
	raw, err := io.ReadAll(io.LimitReader(s.stdin, maxStdin+1))
	if err != nil {
		return "", fmt.Errorf("read standard input: %w", err)
	}
	if len(raw) > maxStdin {
		return "", models.Errorf(models.BadRequest, "standard input holds more than %d bytes", maxStdin)
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(raw), "\ufeff"), "\r\n", "\n"), nil
}

// findProject returns the project that the user means: the one named by
// --project, holding issueID (which may be ""), linked to the current folder,
// or alone on the server.
func (s *session) findProject(ctx context.Context, issueID string) (string, error) {
	if s.project != "" {
		return s.project, nil
	}
	all, err := s.api.Projects(ctx)
	if err != nil {
		return "", err
	}
	candidates := all.Projects
	if len(candidates) == 0 {
		return "", models.Errorf(models.NotFound, "the server has no projects; link one with `bdx serve DIR`")
	}
	if issueID == "" || len(candidates) == 1 {
		return choose(candidates, "there are several projects")
	}
	if candidates, err = s.holders(ctx, candidates, issueID); err != nil {
		return "", err
	}
	return choose(candidates, "several projects have an issue "+issueID)
}

// holders returns the projects that have the issue, of which there is at least one.
func (s *session) holders(ctx context.Context, projects []api.Project, issueID string) ([]api.Project, error) {
	answers := make([]error, len(projects))
	var group errgroup.Group
	group.SetLimit(8)
	for i, project := range projects {
		group.Go(func() error {
			_, answers[i] = s.api.Issue(ctx, project.ID, issueID)
			if models.CodeOf(answers[i]) == models.NotFound {
				return nil
			}
			return answers[i]
		})
	}
	trouble := group.Wait()
	var found []api.Project
	for i, err := range answers {
		if err == nil {
			found = append(found, projects[i])
		}
	}
	if len(found) == 0 {
		return nil, cmp.Or(trouble, models.Errorf(models.NotFound, "no project has an issue %s", issueID))
	}
	return found, nil
}

// choose returns the only candidate, or the one whose folder most closely
// encloses the current one.
func choose(candidates []api.Project, ambiguity string) (string, error) {
	if len(candidates) == 1 {
		return candidates[0].ID, nil
	}
	for dir := range currentFolders() {
		for _, project := range candidates {
			if linked, err := os.Stat(project.Dir); err == nil && os.SameFile(dir, linked) {
				return project.ID, nil
			}
		}
	}
	ids := make([]string, len(candidates))
	for i, project := range candidates {
		ids[i] = project.ID
	}
	return "", models.Errorf(models.BadRequest, "%s (%s); pick one with --project", ambiguity, strings.Join(ids, ", "))
}

// currentFolders yields the current folder, and then each one that encloses it.
func currentFolders() iter.Seq[os.FileInfo] {
	return func(yield func(os.FileInfo) bool) {
		var inner os.FileInfo
		for path := "."; ; path = filepath.Join(path, "..") {
			dir, err := os.Stat(path)
			if err != nil || os.SameFile(dir, inner) || !yield(dir) {
				return
			}
			inner = dir
		}
	}
}

// findMission takes a mission's id, or an issue's id for its live or else its
// latest mission.
func (s *session) findMission(ctx context.Context, id string) (api.Mission, error) {
	if lower := strings.ToLower(id); models.IsMissionID(lower) {
		return s.api.Mission(ctx, lower)
	}
	if err := models.CheckIssueID(id); err != nil {
		return api.Mission{}, models.Errorf(models.BadRequest, "%q is neither a mission's id nor an issue's", id)
	}
	project, err := s.findProject(ctx, id)
	if err != nil {
		return api.Mission{}, err
	}
	for _, live := range []bool{true, false} {
		page, err := s.api.Missions(ctx, api.MissionQuery{ProjectID: project, IssueID: id, Live: live, Limit: 1})
		if err != nil {
			return api.Mission{}, err
		}
		if len(page.Missions) > 0 {
			return page.Missions[0], nil
		}
	}
	return api.Mission{}, models.Errorf(models.NotFound, "%s has no mission for %s; `bdx list` shows missions, and `bdx issues %[2]s` an issue", project, id)
}
