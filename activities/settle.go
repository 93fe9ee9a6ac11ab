package activities

import (
	"cmp"
	"strings"
	"time"

	"bdx/activities/prompt"
	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// retryLimitEvery is how often a usage limit with no known end is tried.
const retryLimitEvery = 15 * time.Minute

// settle returns the change that ends or parks a run as its provider reports
// it. The text is cleaned here, before the store's one writer is taken.
func (a *Missions) settle(report providers.Report) func(*store.Tx, *models.Mission) error {
	reported := ending{status: report.Status, summary: a.Clean(report.Summary)}
	switch {
	case report.Status == models.Failed:
		reported.err = cmp.Or(a.Clean(report.Error), reported.summary, "The run failed, and the provider did not say why.")
	case report.Status == models.Succeeded && (report.Question || prompt.AsksQuestion(report.Summary)):
		reported.attention = models.AttentionQuestion
	}
	prURL, issueID := a.Scrubber.Redact(report.PRURL), a.Scrubber.Redact(report.IssueID)
	diff := a.cleanDiff(report.Diff)

	return func(tx *store.Tx, m *models.Mission) error {
		m.Run.ExternalID = cmp.Or(m.Run.ExternalID, report.RunID)
		m.GitPRURL = cmp.Or(models.PullRequestURL(prURL, m.Repository), m.GitPRURL)
		if report.DurationMS != nil && *report.DurationMS >= 0 {
			m.DurationMS = report.DurationMS
		}
		if m.IssueID == "" && models.CheckIssueID(issueID) == nil {
			m.IssueID = issueID
		}
		m.Count(report.Usage)
		m.Run.Clock(report.DurationMS)
		if diff != nil {
			diff.MissionID, m.Branch = m.ID, diff.Branch
			if err := tx.SaveDiff(*diff); err != nil {
				return err
			}
		}
		if report.Status == models.Queued && !m.CancelRequested {
			return park(tx, m, report.ResumeAt)
		}

		if stoppedForBudget(m, report.Status) {
			return m.Move(models.Queued)
		}
		// An agent that is told to stop often reports that as a failure.
		e := reported
		if m.CancelRequested && e.status != models.Succeeded {
			e.status, e.err = models.Cancelled, ""
			if m.Run.StopReason != "" {
				e.status, e.err = models.Failed, m.Run.StopReason
			}
		}
		if err := endRun(tx, m, e); err != nil || a.PullRequests == nil {
			return err
		}
		return a.PullRequests.RunEnded(tx, m)
	}
}

// park queues a run that met a usage limit, and pauses its provider.
func park(tx *store.Tx, m *models.Mission, until time.Time) error {
	switch late := time.Since(until); {
	case late > time.Minute: // no end was given, or it was wrong
		until = time.Now().Add(retryLimitEvery)
	case late > 0: // it lifted as the run was ending, or the clocks differ
		until = time.Now().Add(maxPoll)
	}
	if err := cmp.Or(m.Move(models.Queued), tx.Pause(m.Provider, until)); err != nil {
		return err
	}
	hold := usageLimitHold(m.Provider, until)
	if _, err := hold.apply(tx, m); err != nil {
		return err
	}
	return remark(tx, m, hold.Reason+".")
}

func (a *Missions) cleanDiff(d *models.Diff) *models.Diff {
	if d == nil {
		return nil
	}
	clean := *d
	clean.Patch = a.Scrubber.Redact(strings.ReplaceAll(d.Patch, "\x00", ""))
	if len(clean.Patch) > models.MaxPatch {
		clean.Patch, clean.Truncated = clean.Patch[:models.MaxPatch], true
	}
	clean.Patch = strings.ToValidUTF8(clean.Patch, "\ufffd")
	return &clean
}
