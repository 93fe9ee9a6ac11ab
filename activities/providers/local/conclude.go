package local

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"bdx/activities/process"
	"bdx/activities/providers"
	"bdx/activities/providers/local/dialect"
	"bdx/models"
)

const (
	// maxComplaint is how much of the end of an agent's standard error is quoted, in bytes.
	maxComplaint = 1500
	// releaseDelay lets the final status out before removing the clone competes with it.
	releaseDelay = 250 * time.Millisecond
)

// signedOut matches what agents say without a good credential. Their own advice,
// such as to run /login, would not help.
var signedOut = regexp.MustCompile(`(?i)not logged in|authentication required|(error|status):? 401\b`)

// conclude collects the work of a run that has exited, and makes its report.
// It does so once, as the clone may by now be a later run's.
func (p provider) conclude(ctx context.Context, r *run) error {
	if r.load(reportFile, &r.report) {
		return nil
	}
	exit, err := r.process.Wait(ctx)
	if err != nil {
		return err
	}
	report := judge(&r.transcript, exit, r.endedAt(exit))
	report.Usage, report.DurationMS = r.transcript.Spent(r.origin.Total), new(exit.Duration.Milliseconds())
	if report.Usage == (models.Usage{}) { // it was cut short
		report.Usage = r.transcript.SoFar
	}
	if report.Status == models.Failed && r.transcript.Ending == nil {
		report.Error = paragraphs(report.Error, complaint(r.process, maxComplaint))
	}
	if signedOut.MatchString(report.Error) {
		report.Error = paragraphs(report.Error, "Agents do not use your own sign-in. Where bdx runs, "+p.signIn+".")
	}

	work, err := p.clones.Collect(ctx, r.AgentID)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		// The summary says it too, as the error of a cancelled run is not shown.
		unsaved := "bdx could not collect the agent's work: " + err.Error()
		report.Status, report.Error, work.Notes = models.Failed, paragraphs(unsaved, report.Error), []string{unsaved}
	} else if report.Status != models.Queued {
		defer p.release(r)
	}
	// The notes go first, as a long summary is cut.
	report.Summary, report.Diff = paragraphs(append(work.Notes, report.Summary)...), work.Diff

	redact := p.cfg.Scrubber.Redact
	if report.Summary, report.Error = redact(report.Summary), redact(report.Error); report.Diff != nil {
		report.Diff.Patch = redact(report.Diff.Patch)
	}
	if err := r.save(reportFile, report); err != nil {
		p.log.Warn("could not keep a run's report", "mission", r.AgentID, "error", err)
	}
	r.report = report
	return nil
}

// judge weighs what the agent said against how it exited. Success needs both,
// unless bdx stopped an agent that had already given its final event.
func judge(t *dialect.Transcript, exit process.Exit, ended time.Time) providers.Report {
	report := providers.Report{Status: models.Failed, Summary: t.Answer}
	switch end := t.Ending; {
	case exit.Lost || exit.Error != "":
		report.Error = fmt.Sprintf("The agent %v.", exit)
	case end != nil && end.Failure == "" && (exit.Success() || exit.Stopped == lingered || exit.Stopped == process.Cancelled):
		report.Status = models.Succeeded
	case exit.Stopped == process.Cancelled:
		report.Status = models.Cancelled
	case exit.Stopped != "" && exit.Stopped != lingered:
		report.Error = fmt.Sprintf("The agent %v.", exit)
	case end == nil:
		report.Error = fmt.Sprintf("The agent %v, with no final event.", exit)
	case end.Limited:
		report.Status, report.ResumeAt = models.Queued, t.ResetsAt(ended)
	default:
		report.Error = cmp.Or(end.Failure, fmt.Sprintf("The agent reported success, but %v.", exit))
	}
	return report
}

// endedAt can be long ago, if the server was down.
func (r *run) endedAt(exit process.Exit) time.Time { return r.origin.Began.Local().Add(exit.Duration) }

// complaint returns the end of a run's standard error.
func complaint(p *process.Process, limit int64) string {
	stderr := p.Snapshot(process.Stderr, 0)
	size, _ := io.Copy(io.Discard, stderr) // the failure is reported without it
	text, _ := io.ReadAll(p.Snapshot(process.Stderr, max(0, size-limit)))
	return string(text)
}

// release gives up the clone, and the files that only a live run needs. HOME
// stays, as it holds the agent's session.
func (h *Host) release(r *run) {
	if r.origin.Clone != "" {
		private := h.private(r.origin.Clone)
		h.discard(private.Temp, private.Cache)
	}
	time.AfterFunc(releaseDelay, func() { h.clones.Release(r.AgentID) })
}

// discard frees each folder's path at once, and its space in the background.
func (h *Host) discard(folders ...string) {
	for _, folder := range folders {
		if trash := h.path(trashDir, models.NewID("old")); os.Rename(folder, trash) == nil {
			h.background.Go(func() { _ = os.RemoveAll(trash) }) // the next start tries again
		}
	}
}

func paragraphs(texts ...string) (joined string) {
	for _, text := range texts {
		joined = strings.TrimSpace(joined + "\n\n" + strings.TrimSpace(text))
	}
	return joined
}
