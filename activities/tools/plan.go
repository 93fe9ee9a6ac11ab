package tools

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bdx/activities/plugin"
	"bdx/activities/prompt"
	"bdx/models"
	"bdx/models/store"
)

// plan works out exactly what a call will do. Nothing that changes afterwards,
// on the page or in the configuration, alters that.
func (a *Tools) plan(r store.Reader, c *models.Call) (p models.Plan, err error) {
	if c.PageID != "" {
		if p, err = aim(r, c); err != nil {
			return p, err
		}
	}
	where := fmt.Sprintf("Folder: %s\nOn: %s\n", p.Folder.Path, cmp.Or(p.Folder.Host, "the server"))
	switch c.Tool {
	case models.ToolTaskCreate:
		args := models.ArgsOf[models.TaskArgs](c)
		p.Detail = where + "Runs: bd create\nTitle: " + args.Title + "\n\n" + args.Description
	case models.ToolClaudePrefill:
		args := models.ArgsOf[models.PrefillArgs](c)
		p.Argv = a.claudeCommand(p.Folder, args.Task, args.Interactive)
		p.Detail = where + "Opens a shell, and types this command without Enter:\n" + models.TypedLine(p.Argv).String()
	case models.ToolClaudeRun:
		p.Argv = a.claudeCommand(p.Folder, models.ArgsOf[models.RunArgs](c).Task, false)
		p.Detail = where + "Runs, with no shell and no sandbox:\n" + quoted(p.Argv)
	case models.ToolDevinRun:
		p.Detail = fmt.Sprintf("Provider: %s\nRepository: %s at %s, with a pull request\n\nPrompt:\n%s",
			models.DevinProvider, p.Remote.Repo, p.Remote.Ref, prompt.Task(models.ArgsOf[models.RunArgs](c).Task))
	case models.ToolPluginInstall:
		path := models.ArgsOf[models.PluginArgs](c).Path
		review, err := plugin.Inspect(path)
		if err != nil {
			return p, err
		}
		p.Hash, p.Detail = review.Hash, "Folder: "+path+"\n"+review.Text()
	}
	p.Detail = a.Config.Scrubber.Redact(strings.TrimSpace(p.Detail))
	return p, nil
}

// aim takes a plan's folder or repository from the call's page.
func aim(r store.Reader, c *models.Call) (p models.Plan, err error) {
	page, err := r.Page(c.PageID)
	if err := cmp.Or(err, page.Suits(c.Tool)); err != nil {
		return p, err
	}
	p = models.Plan{ProjectID: page.ProjectID, Folder: page.Metadata.FS, Remote: page.Metadata.Git}
	if c.Tool != models.ToolDevinRun && c.Tool != models.ToolResultFile {
		p.Folder, err = realFolder(p.Folder)
	}
	return p, err
}

// realFolder follows the links in the path of a folder on the server.
func realFolder(f models.Folder) (models.Folder, error) {
	if f.Host != "" {
		return f, nil
	}
	path, _ := filepath.EvalSymlinks(f.Path) // a failure leaves "", which is no folder
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return f, models.Errorf(models.Conflict, "%s is not a folder on the server", f.Path)
	}
	return models.Folder{Path: path}, nil
}

// claudeCommand puts "--" before a task that starts like a flag, or is one word.
func (a *Tools) claudeCommand(in models.Folder, task string, interactive bool) []string {
	program := a.Config.Claude.Bin
	if in.Host != "" {
		program = "claude" // the server's path means nothing there
	}
	argv := []string{program}
	if !interactive {
		argv = append(argv, "-p")
	}
	if strings.HasPrefix(task, "-") || !strings.Contains(task, " ") {
		argv = append(argv, "--")
	}
	return append(argv, task)
}

func quoted(argv []string) string {
	last := len(argv) - 1
	return strings.Join(argv[:last], " ") + " " + strconv.Quote(argv[last])
}
