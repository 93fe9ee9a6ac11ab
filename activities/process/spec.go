// Package process runs commands under keepers. A keeper is a detached copy of
// this program that owns one command's process tree, records its output and
// outlives the server. Its whole interface is a folder, so any later server can
// [Attach] to it.
package process

import (
	"fmt"
	"time"

	"bdx/activities/process/sandbox"
)

// Spec describes what a keeper runs. None of it is written to disk.
type Spec struct {
	// Argv is the command. A bare name is looked up on the PATH in Env.
	Argv []string
	Dir  string
	// Env is the whole environment; nothing is inherited.
	Env []string
	// Stdin is the command's input, which then ends unless it is on a terminal.
	Stdin []byte
	// Policy confines the command; nil leaves it unconfined.
	Policy *sandbox.Policy
	// TimeLimit stops the run, and StallAfter marks it stalled when it has been
	// silent that long. Zero means never. Neither counts the machine's sleep.
	TimeLimit, StallAfter time.Duration
	// Lease, unless zero, stops the run once that long passes without a renewal.
	// See [Process.Lease].
	Lease time.Duration
	// Secrets are exact strings to keep out of the recorded output, such as
	// those of config.Scrubber.Forms.
	Secrets []string
	// Terminal runs the command on a terminal of this size. Its input stays
	// open, and all output goes to [Stdout], of which only the end is kept.
	Terminal *Size
}

// Size is a terminal's size in characters.
type Size struct {
	Rows uint16 `json:"rows"`
	Cols uint16 `json:"cols"`
}

// Reason says why a run was stopped, in words that follow "stopped:". Callers
// may give their own.
type Reason string

// The reasons that this package knows.
const (
	Cancelled   Reason = "cancelled"
	TimeLimit   Reason = "reached its time limit"
	OutputLimit Reason = "reached its output limit"
	LeaseEnded  Reason = "its lease ended"
	Interrupted Reason = "its keeper was told to end"
)

// Exit is how a run ended. By the time there is one, all its processes are gone.
type Exit struct {
	// Code is the command's exit code, or -1 if it has none.
	Code int `json:"code"`
	// Signal names the signal that killed it, such as "SIGKILL".
	Signal   string        `json:"signal,omitempty"`
	Duration time.Duration `json:"duration"`
	// Stopped is empty if the command ended by itself.
	Stopped Reason `json:"stopped,omitempty"`
	// Error says why the command could not be started or recorded.
	Error string `json:"error,omitempty"`
	// Lost means that the keeper was killed or the machine restarted, so the
	// outcome is unknown. Survivors counts the processes ended afterwards.
	Lost      bool `json:"lost,omitempty"`
	Survivors int  `json:"survivors,omitempty"`
}

// Success reports whether the command ended by itself with code 0.
func (e Exit) Success() bool { return e.Code == 0 && e.Stopped == "" && e.Error == "" }

// String describes the ending to a person.
func (e Exit) String() string {
	switch {
	case e.Lost:
		return fmt.Sprintf("was lost: its keeper was killed or the machine restarted (surviving processes ended: %d)", e.Survivors)
	case e.Error != "":
		return "could not run: " + e.Error
	case e.Stopped != "":
		return "was stopped: " + string(e.Stopped)
	case e.Signal != "":
		return "was killed by " + e.Signal
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// State is where a run stands.
type State struct {
	// Stalled is set while a live run has been silent for Spec.StallAfter.
	Stalled bool
	// Exit is nil while it runs.
	Exit *Exit
}
