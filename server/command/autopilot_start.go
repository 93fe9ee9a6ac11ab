package command

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const (
	maxParallel = 64
	maxChosen   = 1000
	maxVerify   = 2000
)

// PlanAutopilot returns the order in which an autopilot would take the selected
// issues. It launches nothing, and needs no provider, workspace or verify command.
func (s *Service) PlanAutopilot(ctx context.Context, by models.Caller, projectID string, sel models.Selection) (api.Plan, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return api.Plan{}, err
	}
	sel, err := s.resolve(ctx, projectID, sel)
	if err != nil {
		return api.Plan{}, err
	}
	survey, err := s.Store.Read(ctx).Survey(&models.Autopilot{ProjectID: projectID, Selection: sel})
	return survey.Plan, err
}

// StartAutopilot starts one. The admin's call is the approval of every mission
// that it will launch.
func (s *Service) StartAutopilot(ctx context.Context, by models.Caller, projectID string, req api.AutopilotRequest) (_ api.Autopilot, created bool, err error) {
	req.IdempotencyKey = cmp.Or(req.IdempotencyKey, models.NewID("start"))
	if err := cmp.Or(by.Require(models.RoleAdmin), s.checkAutopilot(req)); err != nil {
		return api.Autopilot{}, false, err
	}
	defaults := s.AutopilotDefaults(by, projectID)
	a := &models.Autopilot{
		ID: models.NewID("au"), ProjectID: projectID, State: models.AutopilotRunning, Actor: by.Name, IdempotencyKey: req.IdempotencyKey,
		Parallel: cmp.Or(req.Parallel, defaults.Parallel), Landing: s.Config.Projects[projectID].Landing,
	}
	if !req.NoVerify {
		a.Verify = cmp.Or(strings.TrimSpace(req.Verify), defaults.Verify)
	}
	if a.Selection, err = s.resolve(ctx, projectID, req.Selection); err != nil {
		return api.Autopilot{}, false, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		switch earlier, err := tx.AutopilotByKey(a.IdempotencyKey); {
		case models.CodeOf(err) == models.NotFound:
		case err != nil:
			return err
		case earlier.ProjectID != projectID || !reflect.DeepEqual(earlier.Selection, a.Selection):
			return models.Errorf(models.Conflict, "idempotency_key was already used for a different autopilot")
		default:
			a = earlier
			return nil
		}
		if err := s.equip(tx.Reader, a, req.NoVerify); err != nil {
			return err
		}
		if err := tx.CreateAutopilot(a); err != nil {
			return err
		}
		created = true
		return cmp.Or(tx.SetBudget(a.ID, req.Or(defaults.Budget)), s.audit(tx, by, "autopilot.start", a.ID, a.Selection.String()+" in "+projectID))
	})
	if err != nil {
		return api.Autopilot{}, false, err
	}
	v, err := s.Autopilot(ctx, by, a.ID)
	return v, created, err
}

// AutopilotDefaults returns what a start on the project falls back on. Only an
// admin is told.
func (s *Service) AutopilotDefaults(by models.Caller, projectID string) api.AutopilotRequest {
	if by.Role < models.RoleAdmin {
		return api.AutopilotRequest{}
	}
	c := s.Config.Autopilot
	return api.AutopilotRequest{
		Parallel: c.Parallel, Verify: strings.TrimSpace(s.Config.Projects[projectID].Verify),
		Budget: models.Budget{USD: c.USD, Tokens: int64(c.Tokens), Minutes: c.Time.Minutes()},
	}
}

func (s *Service) checkAutopilot(req api.AutopilotRequest) error {
	switch {
	case req.Parallel < 0 || req.Parallel > maxParallel:
		return models.Errorf(models.BadRequest, "parallel must be from 1 to %d", maxParallel)
	case req.NoVerify && req.Verify != "":
		return models.Errorf(models.BadRequest, "give a verify command or no_verify, not both")
	}
	return cmp.Or(req.Check(), models.CheckKey(req.IdempotencyKey), models.CheckText("verify", req.Verify, 0, maxVerify),
		s.redact(&models.Request{IdempotencyKey: req.IdempotencyKey}))
}

// resolve checks a selection, and spells its ids as the ledger does.
func (s *Service) resolve(ctx context.Context, projectID string, sel models.Selection) (resolved models.Selection, err error) {
	if len(sel.IssueIDs) > maxChosen {
		return sel, models.Errorf(models.BadRequest, "issue_ids may hold at most %d ids; select by epic or label", maxChosen)
	}
	resolved.Label = s.Scrubber.Redact(strings.TrimSpace(sel.Label))
	_, err = s.Store.Read(ctx).Project(projectID)
	err = cmp.Or(err, models.CheckText("label", resolved.Label, 0, models.MaxTitle))
	spell := func(id string) string {
		var issue models.Issue
		if err == nil {
			issue, err = s.findIssue(ctx, projectID, strings.TrimSpace(id))
		}
		return issue.ID
	}
	if sel.Epic != "" {
		resolved.Epic = spell(sel.Epic)
	}
	for _, id := range sel.IssueIDs {
		resolved.IssueIDs = append(resolved.IssueIDs, spell(id))
	}
	return resolved, err
}

// equip gives a new autopilot its provider and its way of landing, or says
// what it would lack.
func (s *Service) equip(r store.Reader, a *models.Autopilot, noVerify bool) error {
	project, projectErr := r.Project(a.ProjectID)
	policy, policyErr := r.Policy(a.ProjectID)
	provider, providerErr := s.providerFor(policy)
	if err := cmp.Or(projectErr, policyErr, providerErr, r.CheckPolicy(a.ProjectID, models.Request{Operation: models.OpTackle})); err != nil {
		return err
	}
	a.Provider, a.Local = provider.ID, provider.Local
	if a.Landing == "" {
		a.Landing = map[bool]string{true: models.LandOnBranch, false: models.LandByPR}[a.Local]
	}
	mapped, _ := s.Maps.Tackle(policy)
	refuse := func(format string, args ...any) error { return models.Errorf(models.Conflict, format, args...) }
	switch {
	case !project.HasWorkspace():
		return refuse("autopilot closes issues as their work lands, so it needs a linked bd workspace; run `bd init` in the project's folder, and link it with `bdx serve DIR`")
	case provider.Unsandboxed != "":
		return refuse("autopilot runs agents and checks with nobody to approve them, so it needs the sandbox, and %s", provider.Unsandboxed)
	case !a.Local && a.Landing != models.LandByPR:
		return refuse("%s works on another machine, so its work lands only by pull request; set projects.%s.landing to pr", provider.ID, a.ProjectID)
	case !a.Local && (mapped == nil || !mapped.AutoCreatePR):
		return refuse("%s lands work only by pull request, so the project needs a Tackle map that opens them; see `bdx map`", provider.ID)
	case !a.Local && !noVerify:
		return refuse("%s works on another machine, where bdx cannot run a verify command; start with --no-verify to rely on the pull request's own checks", provider.ID)
	case a.Verify == "" && !noVerify:
		return refuse("project %s has no verify command, so nothing would check the work; start with --verify %q, set projects.%[1]s.verify, or start with --no-verify",
			a.ProjectID, suggestVerify(project.Dir))
	case s.Scrubber.Finds(a.Verify):
		return models.Errorf(models.BadRequest, "the verify command must not hold one of bdx's secrets")
	}
	return nil
}

// suggestVerify guesses a project's check from its files.
func suggestVerify(dir string) string {
	for _, guess := range [][2]string{
		{"go.mod", "go test ./..."}, {"Cargo.toml", "cargo test"}, {"package.json", "npm test"},
		{"pyproject.toml", "python -m pytest"}, {"pom.xml", "mvn test"}, {"gradlew", "./gradlew check"},
	} {
		if _, err := os.Stat(filepath.Join(dir, guess[0])); err == nil {
			return guess[1]
		}
	}
	return "make test"
}
