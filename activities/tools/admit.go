package tools

import (
	"context"
	"errors"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// AdmitCall fixes a queued call's plan, holds it at its gate, and claims it once
// the rows allow. A terminal or a mission is committed with the claim, so that
// there is never a second one.
func (a *Tools) AdmitCall(ctx context.Context, id string) (Wait, error) {
	wait, err := a.admit(ctx, id)
	if err != nil {
		return a.failIfRefused(ctx, id, err)
	}
	return wait, nil
}

func (a *Tools) admit(ctx context.Context, id string) (wait Wait, err error) {
	c, err := a.Store.Read(ctx).Call(id)
	if err != nil || c.Status != models.Queued || c.Tool == models.ToolCodingTask {
		return Wait{Done: true}, err
	}
	var plan models.Plan
	if c.Plan == nil {
		if plan, err = a.plan(a.Store.Read(ctx), c); err != nil {
			return wait, err
		}
	}
	var mission *models.Mission
	c, err = a.update(ctx, id, func(tx *store.Tx, c *models.Call) (err error) {
		if c.Status != models.Queued {
			return nil
		}
		if c.Plan == nil {
			c.Plan = &plan
		}
		if passed, err := a.passGate(tx, c, &wait); !passed {
			return err
		}
		c.Status, c.Attention, c.WaitReason, c.ClaimedAt = models.Running, "", "", new(models.Now())
		mission, err = a.start(tx, c)
		return err
	})
	if err != nil {
		return wait, err
	}
	if mission != nil {
		a.StartMission(mission.Record)
	}
	wait.Done = c.Status != models.Queued
	return wait, nil
}

// passGate reports whether a call may be claimed. If not, it ends the call or
// says what it waits for. Only the approval's row counts, never a signal.
func (a *Tools) passGate(tx *store.Tx, c *models.Call, wait *Wait) (bool, error) {
	if c.CancelledBy != "" {
		c.End(models.Cancelled, "Cancelled by "+c.CancelledBy+".")
		return false, tx.CloseApproval(c.ID)
	}
	tool, toolErr := models.FindTool(c.Tool)
	asked, err := tx.ApprovalFor(c.ID)
	if err := errors.Join(toolErr, err); err != nil {
		return false, err
	}
	if asked == nil { // once people have been asked, their answer stands
		c.Gate = tool.GateUnder(a.Config.Tools.Relax)
	}
	if asked == nil && c.Gate.Asks() {
		asked = c.Ask(a.Config.ApprovalExpiry)
		if err := tx.AskApproval(asked); err != nil {
			return false, err
		}
	}
	switch {
	case asked == nil:
	case asked.Verdict == models.Approved:
		c.ApprovedBy = asked.DecidedBy
	case asked.Verdict == models.Denied:
		c.End(models.Cancelled, "Denied by "+asked.DecidedBy+".")
		return false, nil
	case asked.Standing() == models.Pending:
		c.Attention, c.WaitReason, wait.Until = models.AttentionApproval, "waiting for an admin's approval", asked.ExpiresAt
		return false, nil
	default:
		return false, failCall(tx, c, "Nobody approved the call in time.")
	}
	if err = tx.CheckToolPolicy(c.Tool, c.Plan.ProjectID); models.CodeOf(err) == models.Forbidden {
		c.Attention, c.WaitReason = "", err.Error()
		return false, nil
	}
	return err == nil, err
}

// start writes the rows that are a claimed call's effect, and returns the
// mission if one of them is.
func (a *Tools) start(tx *store.Tx, c *models.Call) (*models.Mission, error) {
	switch c.Tool {
	case models.ToolTaskCreate:
		return nil, checkUnmoved(c.Plan.Folder)
	case models.ToolClaudePrefill, models.ToolClaudeRun:
		return nil, openTerminal(tx, c)
	case models.ToolDevinRun:
		return a.startDevin(tx, c)
	case models.ToolResultFile:
		return nil, fileResult(tx, c)
	}
	return nil, nil
}

// checkUnmoved refuses a planned folder whose path has become a link.
func checkUnmoved(planned models.Folder) error {
	now, err := realFolder(planned)
	if err == nil && now != planned {
		err = models.Errorf(models.Conflict, "%s now leads to %s, which nobody approved", planned.Path, now.Path)
	}
	return err
}

func openTerminal(tx *store.Tx, c *models.Call) error {
	t := models.Terminal{
		ID: models.NewID("term"), Server: c.Machine, Host: c.Plan.Folder.Host, Dir: c.Plan.Folder.Path,
		State: models.TerminalQueued, CreatedBy: c.Owner,
	}
	if c.Tool == models.ToolClaudeRun {
		t.Argv = c.Plan.Argv
	} else {
		t.Prefill = c.Plan.Argv
	}
	if err := checkUnmoved(c.Plan.Folder); err != nil {
		return err
	}
	if err := tx.CreateTerminal(&t); err != nil {
		return err
	}
	c.Result.TerminalID = t.ID
	if !t.Headless() && c.ParentID != "" {
		c.WaitReason = "waiting for someone to press Enter in the terminal on the page, and to exit its shell when the agent is done"
		alert := c.Alert(models.NeedsYou, "The command is typed. Press Enter in its terminal, and exit the shell when the agent is done.")
		alert.Key += "/enter"
		if err := tx.RaiseAlert(alert); err != nil {
			return err
		}
	}
	return fileOnPage(tx, c, models.Bullet{Kind: models.TerminalBullet, Text: c.Topic(), Props: models.Props{TerminalID: t.ID}})
}

// startDevin makes an ordinary mission. Its owner is an admin, so the call's
// approval stands for the mission's.
func (a *Tools) startDevin(tx *store.Tx, c *models.Call) (*models.Mission, error) {
	m := models.NewTaskMission(c)
	m.Title = a.clean(m.Title)
	if err := tx.CreateMission(m); err != nil {
		return nil, err
	}
	c.Result.MissionID = m.ID
	return m, fileOnPage(tx, c, models.Bullet{Kind: models.OutputBullet, Text: "Devin: " + c.Topic(), Props: models.Props{MissionID: m.ID}})
}

func fileResult(tx *store.Tx, c *models.Call) error {
	args := models.ArgsOf[models.ResultArgs](c)
	output := models.Bullet{Kind: models.OutputBullet, Text: args.Title, Props: models.Props{URL: args.URL, Detail: args.Text, CallID: c.ID}}
	if args.Name != "" {
		page, err := tx.Page(args.Name)
		if models.CodeOf(err) == models.NotFound {
			page, err = tx.CreatePage(c.Owner, args.Name, models.Metadata{})
		}
		if err != nil {
			return err
		}
		if _, err := tx.AddBullet(page.ID, c.Owner, "", output); err != nil {
			return err
		}
		output.Props = models.Props{URL: page.Path()}
	}
	if err := fileOnPage(tx, c, output); err != nil {
		return err
	}
	c.Result.URL, c.Result.Page = args.URL, args.Name
	c.End(models.Succeeded, "")
	if args.URL == "" {
		return nil
	}
	return fileOnPage(tx, c, models.Bullet{Kind: models.CardBullet, Text: "Ready for review: " + args.Title, Props: models.Props{URL: args.URL}})
}

// fileOnPage puts a bullet under the one that made the call. The first that a
// call files is its result.
func fileOnPage(tx *store.Tx, c *models.Call, b models.Bullet) error {
	b.Props.CallID, b.Text = c.ID, strings.TrimSpace(b.Text)
	b, err := tx.AddBullet(c.PageID, c.Owner, models.ArgsOf[models.Target](c).Bullet, b)
	if c.Result.BulletID == "" {
		c.Result.BulletID = b.ID
	}
	return err
}
