package runner

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"unicode/utf8"

	"bdx/activities/providers/webhook/contract"
	"bdx/models"
	"bdx/models/store"
)

func (r *Runner) latestRun(req *http.Request, _ []byte) (any, error) {
	m, err := r.Missions.Store.Read(req.Context()).Mission(req.PathValue("agent"))
	if err != nil {
		return nil, err
	}
	return started("", m.RunNumber), nil
}

func (r *Runner) status(req *http.Request, _ []byte) (any, error) {
	report, err := r.report(req)
	return report.Run, err
}

func (r *Runner) richStatus(req *http.Request, _ []byte) (any, error) { return r.report(req) }

// over reports whether a run has ended and its issue has been seen to, so that
// a File's new issue is known and a failed run's claim is free.
func over(m *models.Mission, run int) bool {
	return run < m.RunNumber || m.Status.Final() && !m.WrappingUp
}

// report describes the run that the path names. Work that waits is running:
// the contract has no other word for it.
func (r *Runner) report(req *http.Request) (report contract.Report, err error) {
	rows := r.Missions.Store.Read(req.Context())
	m, err := rows.Mission(req.PathValue("agent"))
	if err != nil {
		return report, err
	}
	run, err := rows.Run(m.ID, runNumber(req))
	if err != nil {
		return report, err
	}
	if !over(m, run.Number) {
		report.Status = string(models.Running)
		if m.Attention != "" && !m.Status.Final() {
			report.Attention, report.Reason = m.Attention, m.WaitReason
		}
		return report, nil
	}

	last, err := lastTurn(rows, run)
	if err != nil {
		return report, err
	}
	// A follow-up that could not be delivered ends on a remark, with no status.
	status := cmp.Or(last.Status, models.Failed)
	report.Status, report.Usage, report.PRURL = string(status), run.Usage, contract.Text(m.GitPRURL)
	switch status {
	case models.Succeeded:
		report.Summary, report.Attention = contract.Text(last.Text), run.Attention
	case models.Failed:
		report.Error = contract.Text(last.Text)
	}
	if run.ClaimedAt != nil {
		report.DurationMS.Value = new(max(0, run.EndedAt.Sub(*run.ClaimedAt).Milliseconds()))
	}
	if m.Operation == models.OpFile {
		report.IssueID = contract.Text(m.IssueID)
	}
	if m.Branch != "" {
		err = addWork(rows, m, &report)
	}
	return report, err
}

// lastTurn returns the turn that ended a run. One from the operator opens each.
func lastTurn(rows store.Reader, run models.Run) (last models.Turn, err error) {
	turns, err := rows.Turns(run.MissionID)
	number := 0
	for _, turn := range turns {
		if turn.Role == models.FromOperator {
			number++
		} else if number == run.Number && last.Role != models.FromAgent {
			last = turn
		}
	}
	return last, err
}

// addWork attaches the diff, and ends the summary with where its branch is.
func addWork(rows store.Reader, m *models.Mission, report *contract.Report) error {
	diff, err := rows.Diff(m.ID)
	if err != nil {
		return err
	}
	report.Diff = &contract.Diff{Diff: diff, Patch: []byte(diff.Patch)}

	project, err := rows.Project(m.ProjectID)
	if err != nil && models.CodeOf(err) != models.NotFound { // it may have been unlinked since
		return err
	}
	host, _ := os.Hostname() // the note is of use without it
	note := fmt.Sprintf("The work is on branch %s in %s, on the runner %s.", diff.Branch, cmp.Or(project.Dir, m.ProjectID), host)
	if report.Summary != "" {
		room := max(0, models.MaxResult-utf8.RuneCountInString(note)-2)
		note = fmt.Sprintf("%.*s\n\n%s", room, report.Summary, note)
	}
	report.Summary = contract.Text(note)
	return nil
}
