package main

import (
	"context"
	"time"

	"bdx/activities/ledger"
	"bdx/models"
	"bdx/models/store"
	"bdx/worker"
	"bdx/worker/mirror"
	"bdx/workflows"
)

// linkFolders comes early, so that a mistyped folder is reported at once.
func (a *app) linkFolders(ctx context.Context) error {
	a.mirror = &mirror.Mirror{Store: a.store, Ledgers: ledger.New(a.cfg), HasDolt: a.cfg.Dolt.Host != "", Log: a.log}
	a.onShutdown = append(a.onShutdown, a.mirror.Ledgers.Close)
	for _, id := range a.unlink {
		if err := a.mirror.Unlink(ctx, id); err != nil {
			return err
		}
	}
	return a.mirror.Link(ctx, a.dirs...)
}

func (a *app) wireMirror(context.Context) error {
	a.worker.AddWorkflow(models.RefreshLedgerWorkflow, workflows.RefreshLedger)
	a.worker.AddActivity(workflows.RefreshMirrorActivity, a.mirror.Refresh)
	a.worker.AddWorkflow(models.ReleaseIssueWorkflow, workflows.ReleaseIssue)
	a.worker.AddActivity(workflows.ReleaseIssueActivity, ledgers{a}.releaseHere)
	worker.Place(a.worker, models.RefreshLedgerWorkflow, store.Reader.LedgerMachine)
	worker.Place(a.worker, models.ReleaseIssueWorkflow, func(r store.Reader, release models.Release) (string, error) {
		return r.ProjectMachine(release.ProjectID)
	})
	a.server.Ready = a.mirror.Loaded
	a.services = append(a.services, a.mirror.Run)
	return nil
}

// remotePatience bounds the wait for another machine's ledger.
const remotePatience = 30 * time.Second

// ledgers gives activities the mirror to read and the workspaces to write, on
// whichever machine they are.
type ledgers struct{ *app }

func (l ledgers) Refresh(ctx context.Context, projectID string) error {
	machine, err := l.store.Read(ctx).LedgerMachine(projectID)
	switch {
	case err != nil:
		return err
	case machine == l.store.Machine():
		return l.mirror.Refresh(ctx, projectID)
	}
	return l.ask(ctx, models.RefreshLedgerWorkflow, projectID)
}

func (l ledgers) Release(ctx context.Context, project models.Project, issueID, actor string) error {
	release := models.Release{ProjectID: project.ID, IssueID: issueID, Actor: actor}
	if project.Machine == l.store.Machine() {
		return l.releaseHere(ctx, release)
	}
	return l.ask(ctx, models.ReleaseIssueWorkflow, release)
}

func (l ledgers) releaseHere(ctx context.Context, release models.Release) error {
	project, err := l.store.Read(ctx).Project(release.ProjectID)
	if err == nil {
		err = ledger.NewWorkspace(l.cfg, project.Dir).Release(ctx, release.IssueID, release.Actor)
	}
	return err
}

func (l ledgers) ask(ctx context.Context, workflow string, in any) error {
	ctx, cancel := context.WithTimeout(ctx, remotePatience)
	defer cancel()
	return l.waker.Call(ctx, workflow, in, nil)
}
