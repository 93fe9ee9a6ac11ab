package activities

import (
	"cmp"

	"bdx/activities/prompt"
	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// settle returns the change that ends a run as its provider reports it. The
// text is cleaned here, before the store's one writer is taken.
func (a *Missions) settle(report providers.Report) func(*store.Tx, *models.Mission) error {
	reported := ending{status: report.Status, summary: a.clean(report.Summary)}
	switch {
	case report.Status == models.Failed:
		reported.err = cmp.Or(a.clean(report.Error), reported.summary, "The run failed, and the provider did not say why.")
	case report.Status == models.Succeeded && prompt.AsksQuestion(report.Summary):
		reported.attention = models.AttentionQuestion
	}
	prURL, issueID := a.Scrubber.Redact(report.PRURL), a.Scrubber.Redact(report.IssueID)

	return func(tx *store.Tx, m *models.Mission) error {
		m.Run.ExternalID = cmp.Or(m.Run.ExternalID, report.RunID)
		m.GitPRURL = cmp.Or(models.PullRequestURL(prURL, m.Repository), m.GitPRURL)
		if report.DurationMS != nil && *report.DurationMS >= 0 {
			m.DurationMS = report.DurationMS
		}
		if m.IssueID == "" && models.CheckIssueID(issueID) == nil {
			m.IssueID = issueID
		}

		// An agent that is told to stop often reports that as a failure.
		e := reported
		if m.CancelRequested && e.status != models.Succeeded {
			e.status, e.err = models.Cancelled, ""
			if m.Run.StopReason != "" {
				e.status, e.err = models.Failed, m.Run.StopReason
			}
		}
		return endRun(tx, m, e)
	}
}
