package tools

import (
	"cmp"
	"context"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// TaskStep is a step of a coding task.
type TaskStep string

// The steps.
const (
	StepIssue   TaskStep = "issue"
	StepAgent   TaskStep = "agent"
	StepInspect TaskStep = "inspect"
	StepInstall TaskStep = "install"
	StepResult  TaskStep = "result"
)

// BeginStep returns the id of the call that is a step of a coding task, making
// it the first time. It returns "" if the task has no such step, or has stopped.
func (a *Tools) BeginStep(ctx context.Context, taskID string, step TaskStep) (callID string, err error) {
	_, err = a.update(ctx, taskID, func(tx *store.Tx, task *models.Call) error {
		key := taskID + "/" + string(step)
		if made, err := tx.CallByKey(key); made != nil || err != nil {
			if made != nil {
				callID = made.ID
			}
			return err
		}
		tree, err := tx.CallTree(taskID)
		stopped := len(tree.Children) > 0 && tree.Current().Status != models.Succeeded
		if err != nil || stopped || task.CancelledBy != "" || task.Tool != models.ToolCodingTask {
			return err
		}
		name, args := stepCall(&tree, step)
		if args == nil {
			return nil
		}
		tool, err := models.FindTool(name)
		c := models.NewCall(task.Owner, tool, args, key)
		c.ParentID, callID = taskID, c.ID
		if args.Place() != nil {
			c.PageID = task.PageID
		}
		task.Status, task.ClaimedAt = models.Running, cmp.Or(task.ClaimedAt, new(models.Now()))
		return cmp.Or(err, tx.CreateCall(c))
	})
	if models.CodeOf(err) == models.NotFound { // a workflow that bdx did not start
		return "", nil
	}
	return callID, err
}

// stepCall returns a step's tool and arguments, given the steps before it.
func stepCall(task *models.Call, step TaskStep) (models.ToolName, models.ToolArgs) {
	args := models.ArgsOf[models.CodingTaskArgs](task)
	if step == StepIssue {
		return models.ToolTaskCreate, &models.TaskArgs{Target: args.Target, Title: args.Title, Description: args.Task}
	}
	issue := task.Children[0].Result
	under := models.Target{Page: args.Page, Bullet: issue.BulletID}
	run := models.RunArgs{Target: under, Task: args.Task}
	switch {
	case step == StepAgent && args.Agent() == models.ToolClaudePrefill:
		return args.Agent(), &models.PrefillArgs{RunArgs: run, Interactive: args.Interactive}
	case step == StepAgent:
		return args.Agent(), &run
	case step == StepResult:
		agent := task.Children[1].Result
		text := strings.TrimSpace(agent.Text + "\n\n" + agent.URL)
		name := cmp.Or(args.Name, models.CodePages+strings.ToLower(issue.IssueID))
		return models.ToolResultFile, &models.ResultArgs{Target: under, Title: args.Title, Text: text, Name: name}
	case args.Plugin == "":
		return "", nil
	case step == StepInspect:
		return models.ToolPluginInspect, &models.PluginArgs{Path: args.Plugin}
	}
	return models.ToolPluginInstall, &models.PluginArgs{Path: args.Plugin}
}

// EndTask gives a coding task the outcome of its last step, and their results.
func (a *Tools) EndTask(ctx context.Context, taskID string) error {
	_, err := a.update(ctx, taskID, func(tx *store.Tx, task *models.Call) error {
		tree, err := tx.CallTree(taskID)
		if err != nil || task.Tool != models.ToolCodingTask {
			return err
		}
		for _, step := range tree.Children {
			all, one := &task.Result, step.Result
			all.IssueID, all.URL, all.Page = cmp.Or(all.IssueID, one.IssueID), cmp.Or(all.URL, one.URL), cmp.Or(all.Page, one.Page)
		}
		switch last := tree.Current(); {
		case last.Tool == models.ToolResultFile, last.Status == models.Failed, last.Status == models.Cancelled:
			task.End(last.Status, last.Error)
		case task.CancelledBy != "":
			task.End(models.Cancelled, "Cancelled by "+task.CancelledBy+".")
		}
		return nil
	})
	if models.CodeOf(err) == models.NotFound {
		return nil
	}
	return err
}
