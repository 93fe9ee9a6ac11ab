package main

import (
	"context"

	"bdx/activities/forge"
	"bdx/activities/git"
	"bdx/activities/pullrequest"
	"bdx/models"
	"bdx/models/store"
	"bdx/server/inbound/codehost"
	"bdx/worker"
	"bdx/workflows"
)

func (a *app) wirePullRequests(context.Context) error {
	a.codeHosts = forge.New(a.cfg, a.vault)
	pulls := &pullrequest.PullRequests{
		Missions: a.missions, Hosts: a.codeHosts, Config: a.cfg,
		Checkouts: git.New(a.cfg, nil, a.log), // it only pushes, and starts nothing in a clone
	}
	a.missions.PullRequests = pulls
	a.worker.AddWorkflow(models.PullRequestWorkflow, workflows.PullRequest)
	a.worker.AddActivity(workflows.AdvancePullRequestActivity, pulls.Advance)
	worker.Place(a.worker, models.PullRequestWorkflow, store.Reader.PullRequestMachine)
	a.worker.Watch(worker.Chore{
		Workflow: models.PullRequestWorkflow, Signal: models.SignalWake,
		Topics: []store.Topic{store.TopicPullRequests}, Pending: store.Reader.DuePullRequests,
	})
	for _, host := range a.cfg.CodeHosts() {
		a.inbound.Hooks = append(a.inbound.Hooks, codehost.Hook(host.Kind, a.secret(host.WebhookSecret), a.commands))
	}
	return nil
}
