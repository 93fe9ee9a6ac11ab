package models

import (
	"reflect"
	"slices"
	"strings"
)

// ToolName names a tool.
type ToolName string

// The tools. The last is a workflow that calls the others.
const (
	ToolTaskCreate    ToolName = "code.task.create"
	ToolClaudePrefill ToolName = "code.claude.prefill"
	ToolClaudeRun     ToolName = "code.claude.run"
	ToolDevinRun      ToolName = "code.devin.run"
	ToolResultFile    ToolName = "code.result.file"
	ToolPluginInspect ToolName = "plugins.inspect"
	ToolPluginInstall ToolName = "plugins.install"
	ToolCodingTask    ToolName = "coding-task"
)

// GateLevel is what stands between a call and its effect.
type GateLevel string

// The gate levels.
const (
	Ungated       GateLevel = "none"
	NeedsApproval GateLevel = "needs_approval"
	Relaxed       GateLevel = "relaxed" // NeedsApproval, lifted by policy
	AlwaysGated   GateLevel = "always_gated"
)

// Asks reports whether a call at this level waits for an approval.
func (g GateLevel) Asks() bool { return g == NeedsApproval || g == AlwaysGated }

// Tool is an entry of the catalog.
type Tool struct {
	Name        ToolName  `json:"name"`
	Description string    `json:"description"`
	Gate        GateLevel `json:"gate"`
	// Args is the struct type of its arguments; a pointer to one is a ToolArgs.
	Args reflect.Type `json:"-"`
}

// Tools is the catalog, in rising order of trust.
var Tools = []Tool{
	{ToolTaskCreate, "File an issue in the ledger of the page's folder, and link it from the page.", NeedsApproval, reflect.TypeFor[TaskArgs]()},
	{ToolClaudePrefill, "Open a terminal in the page's folder and type the Claude Code command. A person presses Enter.", NeedsApproval, reflect.TypeFor[PrefillArgs]()},
	{ToolClaudeRun, "Run Claude Code in the page's folder, headless and with no sandbox. Its exit lands a card.", AlwaysGated, reflect.TypeFor[RunArgs]()},
	{ToolDevinRun, "Start a Devin session on the page's repository. Its pull request lands as a card.", NeedsApproval, reflect.TypeFor[RunArgs]()},
	{ToolResultFile, "File a result on the page, or as a page under code/.", Ungated, reflect.TypeFor[ResultArgs]()},
	{ToolPluginInspect, "Review a plugin's folder: its capabilities, dependencies and trust lanes.", Ungated, reflect.TypeFor[PluginArgs]()},
	{ToolPluginInstall, "Install a plugin, exactly as it was reviewed.", AlwaysGated, reflect.TypeFor[PluginArgs]()},
	{ToolCodingTask, "File an issue, hand it to an agent, wait, install its plugin if asked, and file the result. Each step has its own gate.", Ungated, reflect.TypeFor[CodingTaskArgs]()},
}

// FindTool returns the tool with a name typed in any case, or NotFound.
func FindTool(name ToolName) (Tool, error) {
	for _, t := range Tools {
		if string(t.Name) == FoldName(string(name)) {
			return t, nil
		}
	}
	return Tool{}, Errorf(NotFound, "no tool is named %.60q; `bdx tools` lists them", name)
}

// GateUnder returns the tool's level under a policy that relaxes the named tools.
func (t Tool) GateUnder(relaxed []string) GateLevel {
	if t.Gate == NeedsApproval && slices.Contains(relaxed, string(t.Name)) {
		return Relaxed
	}
	return t.Gate
}

// Parse decodes and tidies a call's input, or returns BadRequest.
func (t Tool) Parse(input []byte) (ToolArgs, error) {
	args := reflect.New(t.Args).Interface().(ToolArgs)
	if len(input) > 0 {
		if err := DecodeStrict(input, args); err != nil {
			return nil, err
		}
	}
	return args, args.normalize()
}

// Argument describes one of a tool's arguments.
type Argument struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Required    bool   `json:"required,omitempty"`
	Boolean     bool   `json:"boolean,omitempty"` // otherwise it is text
}

// Arguments describes the tool's arguments.
func (t Tool) Arguments() (all []Argument) {
	for _, field := range reflect.VisibleFields(t.Args) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			all = append(all, Argument{name, field.Tag.Get("jsonschema"), options == "", field.Type.Kind() == reflect.Bool})
		}
	}
	return all
}

// DevinProvider is the provider that code.devin.run launches on.
const DevinProvider = "devin"

// Suits returns Conflict if the page lacks the metadata that the tool needs.
func (p Page) Suits(tool ToolName) error {
	switch {
	case tool == ToolDevinRun && p.Metadata.Git.Repo == "":
		return Errorf(Conflict, "%s needs git.repo, which page %s lacks", tool, p.Name)
	case tool == ToolDevinRun || tool == ToolResultFile:
	case p.Metadata.FS.Path == "":
		return Errorf(Conflict, "%s needs fs.path, which page %s lacks", tool, p.Name)
	}
	return nil
}
