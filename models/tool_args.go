package models

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

const (
	// MaxFiled bounds the text of a filed result, in characters.
	MaxFiled = 32_000
	// maxIssueTitle is bd's own limit, in bytes.
	maxIssueTitle = 500
)

// ToolArgs is a pointer to the arguments of one of the tools.
type ToolArgs interface {
	// Place returns where the call acts; nil if that is on no page.
	Place() *Target
	normalize() error
}

// Target is where a code tool acts.
type Target struct {
	Page   string `json:"page" jsonschema:"The page's name or id"`
	Bullet string `json:"bullet,omitempty" jsonschema:"The id of the bullet to put the result under"`
}

// Place implements ToolArgs.
func (t *Target) Place() *Target { return t }

func (t *Target) normalize() error {
	return cmp.Or(tidy("page", &t.Page, 1, MaxPageName), tidy("bullet", &t.Bullet, 0, MaxPageName))
}

// TaskArgs are the arguments of code.task.create.
type TaskArgs struct {
	Target
	Title       string `json:"title" jsonschema:"The issue's title"`
	Description string `json:"description,omitempty" jsonschema:"The issue's description"`
}

func (a *TaskArgs) normalize() error {
	return cmp.Or(a.Target.normalize(), tidyTitle(&a.Title), tidy("description", &a.Description, 0, MaxNotes))
}

// RunArgs are the arguments of code.claude.run and code.devin.run.
type RunArgs struct {
	Target
	Task string `json:"task" jsonschema:"What the agent is to do"`
}

func (a *RunArgs) normalize() error {
	return cmp.Or(a.Target.normalize(), tidy("task", &a.Task, 1, MaxNotes))
}

// PrefillArgs are the arguments of code.claude.prefill.
type PrefillArgs struct {
	RunArgs
	Interactive bool `json:"interactive,omitempty" jsonschema:"Type an interactive session instead of claude -p"`
}

// ResultArgs are the arguments of code.result.file.
type ResultArgs struct {
	Target
	Title string `json:"title" jsonschema:"What the result is"`
	Text  string `json:"text,omitempty" jsonschema:"The result itself, such as a script"`
	URL   string `json:"url,omitempty" jsonschema:"The https address of a pull request; adds a task card"`
	Name  string `json:"name,omitempty" jsonschema:"Files the text on the page code/NAME, and links to that"`
}

func (a *ResultArgs) normalize() error {
	if a.URL = strings.TrimSpace(a.URL); a.URL != AgentURL(a.URL) {
		return Errorf(BadRequest, "url must be an https address without credentials, of at most 500 characters")
	}
	return cmp.Or(a.Target.normalize(), tidyTitle(&a.Title), CheckText("text", a.Text, 0, MaxFiled), tidyCodePage(&a.Name))
}

// PluginArgs are the arguments of plugins.inspect and plugins.install.
type PluginArgs struct {
	Path string `json:"path" jsonschema:"The absolute path of the plugin's folder on the server"`
}

// Place implements ToolArgs.
func (*PluginArgs) Place() *Target { return nil }

func (a *PluginArgs) normalize() (err error) {
	a.Path, err = absolutePath("path", a.Path)
	return err
}

// CodingTaskArgs are the arguments of coding-task.
type CodingTaskArgs struct {
	Target
	Title       string `json:"title" jsonschema:"The issue's title"`
	Task        string `json:"task" jsonschema:"What the agent is to do; also the issue's description"`
	Mode        string `json:"mode,omitempty" jsonschema:"prefill (the default), run or devin"`
	Interactive bool   `json:"interactive,omitempty" jsonschema:"For prefill: type an interactive session"`
	Plugin      string `json:"plugin,omitempty" jsonschema:"The absolute path of a plugin to review and install afterwards"`
	Name        string `json:"name,omitempty" jsonschema:"Files the result on the page code/NAME; by default the issue's id"`
}

var agentTools = map[string]ToolName{"prefill": ToolClaudePrefill, "run": ToolClaudeRun, "devin": ToolDevinRun}

// Agent returns the tool that the mode stands for.
func (a *CodingTaskArgs) Agent() ToolName { return agentTools[a.Mode] }

func (a *CodingTaskArgs) normalize() (err error) {
	a.Mode = cmp.Or(FoldName(a.Mode), "prefill")
	if a.Interactive && a.Mode != "prefill" {
		return Errorf(BadRequest, "interactive goes only with the mode prefill")
	}
	if a.Plugin != "" {
		a.Plugin, err = absolutePath("plugin", a.Plugin)
	}
	return cmp.Or(a.Target.normalize(), tidyTitle(&a.Title), tidy("task", &a.Task, 1, MaxNotes),
		oneOf("mode", a.Mode, "prefill", "run", "devin"), err, tidyCodePage(&a.Name))
}

var dosLineEnd = regexp.MustCompile(`\r+\n`)

// tidy trims a text, gives it Unix line ends, and checks its length. Doing so
// again changes nothing, so what runs is what was approved.
func tidy(field string, text *string, least, most int) error {
	*text = strings.TrimFunc(dosLineEnd.ReplaceAllString(*text, "\n"), func(r rune) bool { return r == '\ufeff' || unicode.IsSpace(r) })
	return CheckText(field, *text, least, most)
}

func tidyTitle(title *string) error {
	*title = strings.Join(strings.Fields(*title), " ")
	if len(*title) > maxIssueTitle {
		return Errorf(BadRequest, "title has %d bytes; the limit is %d", len(*title), maxIssueTitle)
	}
	return CheckText("title", *title, 1, MaxTitle)
}

func tidyCodePage(name *string) (err error) {
	if *name = FoldName(*name); *name != "" {
		*name, err = PageName(CodePages + strings.TrimPrefix(*name, CodePages))
	}
	return err
}
