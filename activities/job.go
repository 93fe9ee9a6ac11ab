package activities

import (
	"cmp"
	"fmt"

	"bdx/activities/prompt"
	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// chooseRepository gives a mission its checkout, until an agent has it. A
// *models.Error means that the mission cannot run at all.
func (a *Missions) chooseRepository(r store.Reader, m *models.Mission) error {
	if m.Operation == models.OpTask { // it keeps the repository that was approved
		return nil
	}
	project, err := r.Project(m.ProjectID)
	if err != nil || m.AgentID != "" {
		return err
	}
	policy, err := r.Policy(m.ProjectID)
	if err != nil {
		return err
	}
	if m.Repository, err = a.Maps.Checkout(policy, m.Request, project.Dir != "" && a.Provider(m).Info().Local); err != nil {
		return models.Errorf(models.Conflict, "%s", a.Clean(err.Error()))
	}
	return nil
}

// claimedJob describes the claimed attempt to its provider.
func (a *Missions) claimedJob(r store.Reader, m *models.Mission) (providers.Job, error) {
	job, err := a.job(r, m)
	job.Key, job.ClaimedAt = fmt.Sprintf("%s-%d-%d", m.ID, m.RunNumber, m.Run.Attempt), *m.Run.ClaimedAt
	job.Base, job.CapUSD = m.Base, m.Run.CapUSD
	if m.Run.ExternalID != "" { // an earlier attempt launched, and was parked
		job.Prompt = prompt.Resume(job.Prompt)
	}
	return job, err
}

// job describes the latest run, whichever attempt at it this is.
func (a *Missions) job(r store.Reader, m *models.Mission) (providers.Job, error) {
	project, err := r.Project(m.ProjectID)
	if err != nil && models.CodeOf(err) != models.NotFound {
		return providers.Job{}, err
	}
	job := providers.Job{
		MissionID:   m.ID,
		Name:        a.Scrubber.Clean(prompt.Name(m), 100),
		Prompt:      m.Run.Text,
		IssueID:     m.IssueID,
		LedgerActor: m.LedgerActor(),
		TimeLimit:   a.Limits.RunLimit,
		Project:     project,
		Request:     m.Request,
		Repository:  m.Repository,
	}
	if m.AgentID != "" {
		if job.Previous, err = lastHandle(r, m); err != nil {
			return job, err
		}
	}
	if m.Run.Text != "" {
		return job, nil
	}
	// The agent reads the ledger itself, so an issue gone from the mirror costs
	// the prompt only its quotation.
	issue, err := r.Issue(m.ProjectID, m.IssueID)
	if err != nil && models.CodeOf(err) != models.NotFound {
		return job, err
	}
	text, err := prompt.For(m, project, issue)
	job.Prompt = a.Scrubber.Redact(text)
	return job, err
}

// lastHandle names the latest of the mission's runs that an agent took up.
func lastHandle(r store.Reader, m *models.Mission) (providers.Handle, error) {
	h := handleOf(m)
	runs, err := r.Runs(m.ID)
	for _, run := range runs {
		h.RunID = cmp.Or(run.ExternalID, h.RunID)
	}
	return h, err
}

func handleOf(m *models.Mission) providers.Handle {
	return providers.Handle{AgentID: m.AgentID, AgentURL: m.AgentURL, RunID: m.Run.ExternalID}
}
