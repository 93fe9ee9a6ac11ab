package models

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Lane is how far an artifact is trusted. It follows from the artifact's kind,
// so a manifest cannot claim a milder one.
type Lane string

// The lanes, in rising order of trust.
const (
	LaneSandboxed  Lane = "sandboxed"
	LaneClientCode Lane = "client-code"
	LaneFullTrust  Lane = "full-trust"
)

// ArtifactKind is what an artifact adds to bdx.
type ArtifactKind string

// The kinds of artifact.
const (
	ArtifactCommand  ArtifactKind = "command"  // a chat command, in WebAssembly
	ArtifactPanel    ArtifactKind = "panel"    // a page in a sandboxed frame
	ArtifactProvider ArtifactKind = "provider" // an ACP agent
)

// Lanes gives each kind its lane.
var Lanes = map[ArtifactKind]Lane{ArtifactCommand: LaneSandboxed, ArtifactPanel: LaneClientCode, ArtifactProvider: LaneFullTrust}

// PluginCapabilities are what a sandboxed command may ask for. Each is the name
// of the MCP tool that it may then call, as the person who ran the command.
var PluginCapabilities = []string{
	"projects.list", "issues.list", "issues.show", "dispatch.list", "dispatch.show", "dispatch.turns",
	"dispatch.file", "dispatch.tackle", "dispatch.comment", "dispatch.discuss", "dispatch.reply", "dispatch.cancel", "dispatch.retry",
}

// PluginProviderPrefix begins the id of every provider that a plugin adds.
const PluginProviderPrefix = "plugin:"

// IsPluginProvider reports whether a provider's id is that of a plugin's.
func IsPluginProvider(id string) bool { return strings.HasPrefix(id, PluginProviderPrefix) }

// Artifact is one thing that a plugin adds.
type Artifact struct {
	Kind    ArtifactKind `json:"kind" yaml:"kind"`
	Lane    Lane         `json:"lane" yaml:"-"`
	Name    string       `json:"name" yaml:"name"`
	Summary string       `json:"summary,omitempty" yaml:"summary"`
	// File is a command's module or a panel's page.
	File string `json:"file,omitempty" yaml:"file"`
	// Text names the text that a command takes, if it takes any.
	Text string `json:"text,omitempty" yaml:"text"`
	// Run is a provider's command, in which a word that begins with ./ is a
	// file of the plugin. Env names the variables that it inherits.
	Run []string `json:"run,omitempty" yaml:"run"`
	Env []string `json:"env,omitempty" yaml:"env"`
}

// ProviderID is the id by which a project picks a provider artifact.
func (a Artifact) ProviderID() string { return PluginProviderPrefix + a.Name }

// Title is what a panel or provider is called.
func (a Artifact) Title() string { return cmp.Or(a.Summary, a.Name) }

// Effect says what installing the artifact lets happen.
func (a Artifact) Effect() string {
	switch a.Kind {
	case ArtifactCommand:
		return fmt.Sprintf("adds the chat command /bdx %s, which runs %q with only the listed capabilities", a.Name, a.File)
	case ArtifactPanel:
		return fmt.Sprintf("adds the panel %s, which shows %q in a frame with no session and no API", a.Name, a.File)
	}
	return fmt.Sprintf("adds the provider %s, which runs %q on this machine with the network, a clone and the ledger; variables passed to it: %s",
		a.ProviderID(), a.Run, listOrNone(a.Env))
}

// Manifest is what a plugin says of itself.
type Manifest struct {
	Name         string     `json:"name" yaml:"name"`
	Version      string     `json:"version" yaml:"version"`
	Description  string     `json:"description,omitempty" yaml:"description"`
	Capabilities []string   `json:"capabilities" yaml:"capabilities" gorm:"serializer:json"`
	Dependencies []string   `json:"dependencies" yaml:"dependencies" gorm:"serializer:json"`
	Artifacts    []Artifact `json:"artifacts" yaml:"artifacts" gorm:"serializer:json"`
}

// Artifact returns the artifact of the given kind and name.
func (m Manifest) Artifact(kind ArtifactKind, name string) (Artifact, bool) {
	i := slices.IndexFunc(m.Artifacts, func(a Artifact) bool { return a.Kind == kind && a.Name == name })
	if i < 0 {
		return Artifact{}, false
	}
	return m.Artifacts[i], true
}

// PluginReview is what a person approves. Hash covers every file's name, bytes
// and executable bit.
type PluginReview struct {
	Manifest
	Hash  string `json:"hash"`
	Files int    `json:"files"`
	Bytes int    `json:"bytes"`
}

// Text is the review as an approval shows it.
func (r PluginReview) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Plugin: %s %s\n", r.Name, r.Version)
	if r.Description != "" {
		fmt.Fprintf(&out, "It says: %s\n", r.Description)
	}
	fmt.Fprintf(&out, "Capabilities: %s\nDependencies: %s\n", listOrNone(r.Capabilities), listOrNone(r.Dependencies))
	for _, lane := range []Lane{LaneSandboxed, LaneClientCode, LaneFullTrust} {
		var effects []string
		for _, a := range r.Artifacts {
			if a.Lane == lane {
				effects = append(effects, "\n  - "+a.Effect())
			}
		}
		if effects == nil {
			effects = []string{" nothing"}
		}
		fmt.Fprintf(&out, "Lane %s:%s\n", lane, strings.Join(effects, ""))
	}
	fmt.Fprintf(&out, "Source: %d files, %d bytes, sha256 %s", r.Files, r.Bytes, r.Hash)
	return out.String()
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Plugin is an installed plugin.
type Plugin struct {
	Manifest
	Hash        string    `json:"hash"`
	Enabled     bool      `json:"enabled"`
	InstalledBy string    `json:"installed_by"`
	CreatedAt   time.Time `json:"installed_at"`
}

// PluginFile is a file of an installed plugin.
type PluginFile struct {
	Plugin, Path string
	Data         []byte
	Executable   bool
}

// PluginCommandWorkflow runs the PluginCall whose id it is given.
const PluginCommandWorkflow = "PluginCommand"

// PluginCall carries a chat command to the worker and its reply back, so that
// neither enters a workflow's history.
type PluginCall struct {
	ID      string
	Command string
	Caller  Caller `gorm:"serializer:json"`
	Project string
	Text    string
	Reply   string
	// Failure says why there is no reply.
	Failure   string
	CreatedAt time.Time
}
