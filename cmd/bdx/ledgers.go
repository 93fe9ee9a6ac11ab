package main

import (
	"context"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"bdx/activities/ledger"
	"bdx/config"
	"bdx/models"
	"bdx/worker/mirror"
	"bdx/workflows"
)

// linkFolders comes early, so that a mistyped folder is reported at once.
func (a *app) linkFolders(ctx context.Context) error {
	a.mirror = &mirror.Mirror{Store: a.store, Ledgers: ledger.New(a.cfg), Log: a.log}
	a.onShutdown = append(a.onShutdown, a.mirror.Ledgers.Close)
	for _, id := range a.unlink {
		if err := a.mirror.Unlink(ctx, id); err != nil {
			return err
		}
	}
	return a.mirror.Link(ctx, a.dirs...)
}

func (a *app) wireMirror(context.Context) error {
	a.worker.RegisterWorkflowWithOptions(workflows.RefreshLedger, workflow.RegisterOptions{Name: models.RefreshLedgerWorkflow})
	a.worker.RegisterActivityWithOptions(a.mirror.Refresh, activity.RegisterOptions{Name: workflows.RefreshMirrorActivity})
	a.server.Ready = a.mirror.Loaded
	a.services = append(a.services, a.mirror.Run)
	return nil
}

// ledgers gives activities the mirror to read and the workspaces to write.
type ledgers struct {
	*mirror.Mirror
	cfg *config.Config
}

func (l ledgers) Release(ctx context.Context, project models.Project, issueID, actor string) error {
	return ledger.NewWorkspace(l.cfg, project.Dir).Release(ctx, issueID, actor)
}
