// Package tools holds the activities that carry out tool calls and coding
// tasks, and close the issues that are ticked on pages.
package tools

import (
	"context"
	"errors"
	"slices"
	"time"

	"bdx/activities"
	"bdx/activities/ledger"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// Plugins installs what an admin has reviewed.
type Plugins interface {
	Install(ctx context.Context, dir, approvedHash, approver string) (models.Plugin, error)
}

// Tools holds the activities of tool calls and of ticked issues.
type Tools struct {
	Store   *store.Store
	Config  *config.Config
	Ledgers activities.Ledgers
	// Ledger reaches the ledger of a folder, on the server or on a host.
	Ledger  func(models.Folder) ledger.Ledger
	Plugins Plugins
	// StartMission starts the workflow of a mission that a call has committed.
	StartMission func(models.Record)
}

// Wait says whether a call's step is done and, if not, when to look again
// without being woken. The zero time means never.
type Wait struct {
	Done  bool      `json:"done,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// DueCalls returns a function that lists the run trees which can move on: those
// of coding tasks, or else the single calls.
func DueCalls(codingTasks bool) func(store.Reader) ([]string, error) {
	return func(r store.Reader) (ids []string, err error) {
		live, err := r.LiveCalls()
		for _, root := range live {
			if root.ParentID != "" || (root.Tool == models.ToolCodingTask) != codingTasks {
				continue
			}
			at := root
			if i := slices.IndexFunc(live, func(c models.Call) bool { return c.ParentID == root.ID }); i >= 0 {
				at = live[i]
			}
			due, dueErr := canMove(r, &at)
			if err = errors.Join(err, dueErr); due {
				ids = append(ids, root.ID)
			}
		}
		return ids, err
	}
}

func canMove(r store.Reader, c *models.Call) (bool, error) {
	switch {
	case c.Status == models.Running:
		busy, err := atWork(r, c)
		return !busy, err
	case c.CancelledBy != "" || c.WaitReason == "":
		return true, nil
	case c.Attention == models.AttentionApproval:
		asked, err := r.ApprovalFor(c.ID)
		return asked == nil || asked.Standing() != models.Pending, err
	}
	return r.CheckToolPolicy(c.Tool, c.Plan.ProjectID) == nil, nil
}

// atWork reports whether a claimed call waits for its terminal or its mission.
func atWork(r store.Reader, c *models.Call) (bool, error) {
	switch {
	case c.Result.MissionID != "":
		m, err := r.Mission(c.Result.MissionID)
		return err == nil && !m.Status.Final(), err
	case c.Result.TerminalID == "":
		return false, nil
	}
	t, err := r.Terminal(c.Result.TerminalID)
	if c.Tool == models.ToolClaudePrefill && c.ParentID == "" && c.CancelledBy == "" && t.Attachable() {
		return false, err // it is typed, which is all that was asked
	}
	return !t.Ended(), err
}

// update changes a call that has not ended, together with what change writes.
func (a *Tools) update(ctx context.Context, id string, change func(*store.Tx, *models.Call) error) (c *models.Call, err error) {
	err = a.Store.Write(ctx, func(tx *store.Tx) (err error) {
		c, err = tx.UpdateCall(id, func(c *models.Call) error { return change(tx, c) })
		return err
	})
	return c, err
}

// failIfRefused ends a call with err if trying again is no use, and otherwise
// returns err for Temporal to retry.
func (a *Tools) failIfRefused(ctx context.Context, id string, err error) (Wait, error) {
	if code := models.CodeOf(err); code == "" || code == models.Unavailable {
		return Wait{}, err
	}
	why := a.clean(err.Error())
	_, err = a.update(ctx, id, func(tx *store.Tx, c *models.Call) error { return failCall(tx, c, why) })
	if models.CodeOf(err) == models.NotFound { // a workflow that bdx did not start
		err = nil
	}
	return Wait{Done: true}, err
}

// failCall ends a call as failed, and tells people.
func failCall(tx *store.Tx, c *models.Call, why string) error {
	c.End(models.Failed, why)
	return errors.Join(tx.CloseApproval(c.ID), tx.RaiseAlert(c.Alert(models.TaskFailed, why)))
}

func (a *Tools) clean(text string) string { return a.Config.Scrubber.Clean(text, models.MaxResult) }
