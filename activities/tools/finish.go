package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"go.temporal.io/sdk/activity"

	"bdx/activities"
	"bdx/activities/ledger"
	"bdx/activities/plugin"
	"bdx/models"
	"bdx/models/store"
)

// ledgerAttempts is how often bd is tried before its failure is the answer.
const ledgerAttempts = 4

// FinishCall does the part of a claimed call that lies outside the store, or
// looks at what its agent has come to. The outcome is committed together with
// the bullets and the alert that tell of it.
func (a *Tools) FinishCall(ctx context.Context, id string) (Wait, error) {
	go activities.Heartbeat(ctx)
	c, err := a.Store.Read(ctx).Call(id)
	if err == nil && c.Status == models.Running {
		c, err = a.finish(ctx, c)
	}
	if err != nil {
		return a.failIfRefused(ctx, id, err)
	}
	return Wait{Done: c.Status != models.Running || c.Tool == models.ToolCodingTask}, nil
}

func (a *Tools) finish(ctx context.Context, c *models.Call) (*models.Call, error) {
	switch c.Tool {
	case models.ToolTaskCreate:
		return a.createIssue(ctx, c)
	case models.ToolPluginInspect, models.ToolPluginInstall:
		return a.finishPlugin(ctx, c)
	}
	return a.update(ctx, c.ID, func(tx *store.Tx, c *models.Call) error {
		switch busy, err := atWork(tx.Reader, c); {
		case busy || err != nil:
			return err
		case c.Result.MissionID != "":
			return landMission(tx, c)
		case c.Result.TerminalID != "":
			return landTerminal(tx, c)
		}
		return nil
	})
}

// createIssue keys the issue by the call, so a repeat finds the first one.
func (a *Tools) createIssue(ctx context.Context, c *models.Call) (*models.Call, error) {
	args, folder := models.ArgsOf[models.TaskArgs](c), c.Plan.Folder
	id, err := a.Ledger(folder).Create(ctx, c.ID, c.Owner, ledger.Draft{Title: args.Title, Description: args.Description})
	if err != nil {
		return nil, afterAttempts(ctx, err)
	}
	return a.update(ctx, c.ID, func(tx *store.Tx, c *models.Call) error {
		c.Result.IssueID = id
		c.End(models.Succeeded, "")
		return fileOnPage(tx, c, models.NewIssueBullet(folder, models.Issue{ID: id, Title: args.Title}))
	})
}

// afterAttempts makes a refusal of a failure that has been tried enough.
func afterAttempts(ctx context.Context, err error) error {
	if models.CodeOf(err) == models.Unavailable && ctx.Err() == nil && activity.GetInfo(ctx).Attempt >= ledgerAttempts {
		return models.Errorf(models.Conflict, "%v", err)
	}
	return err
}

func (a *Tools) finishPlugin(ctx context.Context, c *models.Call) (*models.Call, error) {
	path := models.ArgsOf[models.PluginArgs](c).Path
	var result models.CallResult
	if c.Tool == models.ToolPluginInstall {
		installed, err := a.Plugins.Install(ctx, path, c.Plan.Hash, c.ApprovedBy)
		if err != nil {
			return nil, afterAttempts(ctx, err)
		}
		result.Text = fmt.Sprintf("Installed %s.", installed.Name)
	} else {
		review, err := plugin.Inspect(path)
		if err != nil {
			return nil, afterAttempts(ctx, err)
		}
		raw, _ := json.Marshal(review) // it was decoded from JSON
		result.Text, result.Review = a.clean(review.Text()), json.RawMessage(a.Config.Scrubber.Redact(string(raw)))
	}
	return a.update(ctx, c.ID, func(_ *store.Tx, c *models.Call) error {
		c.Result = result
		c.End(models.Succeeded, "")
		return nil
	})
}

func landTerminal(tx *store.Tx, c *models.Call) error {
	t, err := tx.Terminal(c.Result.TerminalID)
	if err != nil {
		return err
	}
	c.Result.ExitCode, c.Result.Text = t.ExitCode, t.Tail
	ending := "The terminal " + t.Ending + "."
	switch {
	case t.KilledBy != "":
		c.End(models.Cancelled, "Cancelled by "+t.KilledBy+".")
	case !t.Attachable():
		return failCall(tx, c, ending)
	case c.Tool == models.ToolClaudePrefill && c.ParentID == "":
		c.End(models.Succeeded, "")
		return nil
	case t.Succeeded():
		c.End(models.Succeeded, "")
		err = tx.RaiseAlert(c.Alert(models.RunComplete, cardHeading(c)+".\n\n"+t.Tail))
	default:
		err = failCall(tx, c, ending)
	}
	return cmp.Or(err, landCard(tx, c))
}

// landMission raises no alert, as the mission has.
func landMission(tx *store.Tx, c *models.Call) error {
	m, err := tx.Mission(c.Result.MissionID)
	if err != nil {
		return err
	}
	c.Result.URL, c.Result.Text = m.GitPRURL, m.ResultSummary
	if m.Attention == models.AttentionQuestion {
		c.End(models.Failed, "Devin is blocked; answer it in its mission.")
		err = fileOnPage(tx, c, models.Bullet{Kind: models.OutputBullet, Text: "Devin is blocked", Props: models.Props{MissionID: m.ID, Detail: m.ResultSummary}})
	} else {
		c.End(m.Status, m.ErrorMessage)
	}
	if m.GitPRURL != "" && err == nil {
		err = fileOnPage(tx, c, models.Bullet{Kind: models.OutputBullet, Text: "Pull request", Props: models.Props{URL: m.GitPRURL}})
	}
	return cmp.Or(err, landCard(tx, c))
}

var cardHeadings = map[models.Status]string{
	models.Succeeded: "Coding run finished", models.Failed: "Coding run FAILED", models.Cancelled: "Coding run cancelled",
}

// cardHeading says how a run ended. A prefill's exit status is the shell's, and
// does not even tell whether the agent was started.
func cardHeading(c *models.Call) string {
	if c.Tool == models.ToolClaudePrefill && c.Status != models.Cancelled {
		return "Shell closed, agent's outcome unknown"
	}
	return cardHeadings[c.Status]
}

func landCard(tx *store.Tx, c *models.Call) error {
	detail := c.Result.Text
	if c.Error != "" {
		detail = c.Error + "\n\n" + detail
	}
	return fileOnPage(tx, c, models.Bullet{
		Kind: models.CardBullet, Text: cardHeading(c) + ": " + c.Topic(),
		Props: models.Props{URL: c.Result.URL, MissionID: c.Result.MissionID, Detail: detail, Failed: c.Status != models.Succeeded},
	})
}
