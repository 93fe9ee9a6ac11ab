package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// Console returns the operator's view: health, and each project's settings.
func (s *Service) Console(ctx context.Context, by models.Caller) (api.Console, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Console{}, err
	}
	status, err := s.Status(ctx, by)
	if err != nil {
		return api.Console{}, err
	}
	r := s.Store.Read(ctx)
	projects, err := r.Projects()
	if err != nil {
		return api.Console{}, err
	}
	access, err := s.access(r)
	if err != nil {
		return api.Console{}, err
	}
	console := api.Console{
		Health:   api.Health{Dolt: status.Dolt, StateDB: status.StateDB, Dispatch: status.Dispatch},
		Coverage: api.Coverage{ProjectCount: len(projects), UnmappedIDs: []string{}, MapsInvalid: s.Maps.Err != nil},
		Projects: make([]api.ConsoleProject, len(projects)),
		Access:   access,
	}
	for i, project := range projects {
		policy, err := r.Policy(project.ID)
		if err != nil {
			return api.Console{}, err
		}
		row := s.consoleProject(project, policy)
		if row.Tackle.Mapped {
			console.Coverage.MappedCount++
		} else {
			console.Coverage.UnmappedIDs = append(console.Coverage.UnmappedIDs, project.ID)
		}
		console.Projects[i] = row
	}
	return console, nil
}

// Arm arms or disarms dispatch. Disarming stops no agent, but holds back every
// run that has yet to launch.
func (s *Service) Arm(ctx context.Context, by models.Caller, armed bool) error {
	action := "dispatch.disarm"
	if armed {
		action = "dispatch.arm"
	}
	return s.asAdmin(ctx, by, func(tx *store.Tx) error {
		return errors.Join(tx.SetArmed(armed), s.audit(tx, by, action, "", ""))
	})
}

// SetAllow sets which kinds of dispatch a project takes.
func (s *Service) SetAllow(ctx context.Context, by models.Caller, projectID string, allow models.Allow) (api.ConsoleProject, error) {
	detail := fmt.Sprintf("file %t, tackle %t", allow.File, allow.Tackle)
	return s.changePolicy(ctx, by, projectID, "project.allow", detail, func(p *models.Policy) error {
		p.Allow = allow
		return nil
	})
}

// SetProvider picks the provider of a project's new missions; "" is the default.
func (s *Service) SetProvider(ctx context.Context, by models.Caller, projectID, provider string) (api.ConsoleProject, error) {
	return s.changePolicy(ctx, by, projectID, "project.provider", cmp.Or(provider, "the default"), func(p *models.Policy) error {
		if _, err := s.provider(provider); provider != "" && err != nil {
			return models.Errorf(models.BadRequest, "%v", err)
		}
		p.Provider = provider
		return nil
	})
}

// SetTackleMap sets a project's Tackle map, or clears it if in is nil. A map
// from configuration cannot be changed here.
func (s *Service) SetTackleMap(ctx context.Context, by models.Caller, projectID string, in *models.RepositoryInput) (api.ConsoleProject, error) {
	return s.changePolicy(ctx, by, projectID, "project.tackle_map", mapDetail(in), func(p *models.Policy) (err error) {
		if _, ok := s.Maps.ByProject[projectID]; ok {
			return models.Errorf(models.Conflict, "the Tackle map of project %s comes from BDX_TACKLE_REPOSITORIES; change it there", projectID)
		}
		p.TackleMap, err = repository(in)
		return err
	})
}

// SetFileMap sets a project's File map, or clears it if in is nil.
func (s *Service) SetFileMap(ctx context.Context, by models.Caller, projectID string, in *models.RepositoryInput) (api.ConsoleProject, error) {
	return s.changePolicy(ctx, by, projectID, "project.file_map", mapDetail(in), func(p *models.Policy) (err error) {
		if in != nil && in.AutoCreatePR != nil {
			return models.Errorf(models.BadRequest, "auto_create_pr is not a field of a File map")
		}
		if p.FileMap, err = repository(in); p.FileMap != nil {
			p.FileMap.AutoCreatePR = false
		}
		return err
	})
}

func (s *Service) changePolicy(ctx context.Context, by models.Caller, projectID, action, detail string, change func(*models.Policy) error) (row api.ConsoleProject, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) error {
		project, err := tx.Project(projectID)
		if err != nil {
			return err
		}
		policy, err := tx.Policy(projectID)
		if err != nil {
			return err
		}
		if err := change(&policy); err != nil {
			return err
		}
		row = s.consoleProject(project, policy)
		return errors.Join(tx.SavePolicy(policy), s.audit(tx, by, action, projectID, detail))
	})
	return row, err
}

func (s *Service) consoleProject(project models.Project, policy models.Policy) api.ConsoleProject {
	row := api.ConsoleProject{ID: project.ID, Name: project.Name, Provider: policy.Provider, Allow: policy.Allow}
	if repo, source := s.Maps.Tackle(policy); repo != nil {
		row.Tackle = api.Map{Mapped: true, URL: repo.URL, Ref: repo.Ref, AutoCreatePR: &repo.AutoCreatePR, Source: source}
	}
	if repo := policy.FileMap; repo != nil {
		row.File = api.Map{Mapped: true, URL: repo.URL, Ref: repo.Ref}
	}
	return row
}

func mapDetail(in *models.RepositoryInput) string {
	if repo, _ := repository(in); repo != nil { // a bad one is refused before it is recorded
		return repo.URL + " at " + repo.Ref
	}
	return "cleared"
}

func repository(in *models.RepositoryInput) (*models.Repository, error) {
	if in == nil {
		return nil, nil
	}
	repo, err := in.Repository()
	return &repo, err
}
