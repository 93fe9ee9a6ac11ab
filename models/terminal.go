package models

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// MaxTerminals bounds the terminals that have not ended, on reachable hosts.
	MaxTerminals = 64
	// MaxTerminalCommand bounds a command's bytes. Linux allows an argument 128 KiB.
	MaxTerminalCommand = 100 << 10
)

// TerminalState is where a terminal stands. It only moves down this list.
type TerminalState string

// The states of a terminal. The last two are final.
const (
	TerminalWaiting  TerminalState = "waiting" // for its approval
	TerminalQueued   TerminalState = "queued"
	TerminalStarting TerminalState = "starting" // claimed: it may have started
	TerminalRunning  TerminalState = "running"
	TerminalExited   TerminalState = "exited"
	TerminalRefused  TerminalState = "refused" // nothing ran
)

// Terminal is one shell or command on a pseudo-terminal, with no sandbox. Once
// it has ended, it never changes.
type Terminal struct {
	ID string `json:"id"`
	// RespawnOf is the first terminal of those that this shell follows.
	RespawnOf string `json:"respawn_of,omitempty"`
	// Server is the machine of a cluster that follows it, and relays its host.
	Server string `json:"server,omitempty"`
	// Host names a `bdx host`; empty means the server's own machine.
	Host string `json:"host,omitempty"`
	Dir  string `json:"dir"`
	// Argv is a headless job, run with no shell. Without it, a shell is opened.
	Argv []string `json:"argv,omitempty" gorm:"serializer:json"`
	// Prefill is a command to type into the shell, without Enter.
	Prefill []string `json:"prefill,omitempty" gorm:"serializer:json"`

	State TerminalState `json:"state"`
	// Unreachable is set while its host is not connected.
	Unreachable bool   `json:"unreachable,omitempty"`
	KilledBy    string `json:"killed_by,omitempty"`
	// ExitCode is set only if it ended by itself, with a code.
	ExitCode *int `json:"exit_code,omitempty"`
	// Ending says how it ended, in words that follow "It".
	Ending string `json:"ending,omitempty"`
	// Tail is the end of its output, cleaned of secrets and control codes.
	Tail string `json:"tail,omitempty"`

	CreatedBy string     `json:"created_by"`
	CreatedAt time.Time  `json:"created_at"`
	EndedAt   *time.Time `json:"ended_at,omitempty"`
}

// Headless reports whether it runs a command rather than a shell.
func (t Terminal) Headless() bool { return len(t.Argv) > 0 }

// Ended reports whether its state is final.
func (t Terminal) Ended() bool { return t.EndedAt != nil }

// Succeeded reports whether it ended by itself with code 0.
func (t Terminal) Succeeded() bool { return t.ExitCode != nil && *t.ExitCode == 0 }

// Attachable reports whether it has, or has had, output.
func (t Terminal) Attachable() bool { return t.State == TerminalRunning || t.State == TerminalExited }

// Machine names where it runs, for a person.
func (t Terminal) Machine() string { return cmp.Or(t.Host, t.Server, "the server") }

// Subject names it to its approval.
func (t Terminal) Subject() string { return "terminal:" + t.ID }

// End gives it a final state.
func (t *Terminal) End(state TerminalState, ending string) {
	t.State, t.Ending, t.Unreachable, t.EndedAt = state, ending, false, new(Now())
}

// plainName is safe as the name of a file and in an address.
var plainName = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

// CheckPlainName refuses what cannot be a terminal's id or a host's name.
func CheckPlainName(what, name string) error {
	if !plainName.MatchString(name) {
		return Errorf(BadRequest, "%s must be 1 to 128 letters, digits, dots, dashes or underscores, and start with no dot or dash", what)
	}
	return nil
}

// Validate returns BadRequest if no machine could start it.
func (t Terminal) Validate() error {
	command := strings.Join(slices.Concat(t.Argv, t.Prefill), " ")
	switch {
	case !filepath.IsAbs(t.Dir) || len(t.Dir) > 4096 || strings.ContainsFunc(t.Dir, func(r rune) bool { return r < ' ' }):
		return Errorf(BadRequest, "the folder must be an absolute path of at most 4096 bytes, with no control character")
	case t.Headless() && len(t.Prefill) > 0:
		return Errorf(BadRequest, "a terminal runs a command or prefills one, not both")
	case len(command) > MaxTerminalCommand:
		return Errorf(BadRequest, "the command is larger than %d KiB", MaxTerminalCommand>>10)
	case len(TypedLine(t.Prefill).Line) > maxTypedLine:
		return Errorf(BadRequest, "the command has too many arguments to be typed")
	case strings.ContainsRune(command, 0) || !utf8.ValidString(command):
		return Errorf(BadRequest, "the command must be UTF-8 with no NUL character")
	}
	return CheckPlainName("a terminal's id", t.ID)
}

// ErrNoOSExec refuses a terminal on a server that allows nothing unsandboxed.
var ErrNoOSExec = Errorf(Forbidden, "a terminal has no sandbox, so the server needs BDX_OS_EXEC=1")

// HostAbsent refuses a terminal whose host is not connected.
func HostAbsent(name string) error {
	return Errorf(Conflict, "the host %.128q is not connected; run `bdx host` there", name)
}

// TerminalHost is a connected `bdx host`.
type TerminalHost struct {
	Name    string   `json:"name"`
	Folders []string `json:"folders"`
	// Headless means that it has its own BDX_OS_EXEC=1.
	Headless bool `json:"headless"`
	// ConnectedAt tells one of its connections from the next.
	ConnectedAt time.Time `json:"-"`
}

// Takes refuses a headless job, unless the host allows those.
func (h TerminalHost) Takes(headless bool) error {
	if headless && !h.Headless {
		return Errorf(Forbidden, "a headless job needs BDX_OS_EXEC=1 on the host %s too", h.Name)
	}
	return nil
}

// TerminalOutput is a piece of what a terminal has shown.
type TerminalOutput struct {
	Data []byte
	// End is the offset after Data, at which a viewer can resume.
	End int64
	// Replay marks what was there before the viewer caught up.
	Replay bool
}

// TerminalInput is keys, or else a new size.
type TerminalInput struct {
	Keys       []byte
	Rows, Cols uint16
}

// TerminalStream is one viewer's connection to a terminal. It lasts as long as
// the context that opened it. One goroutine may receive while another sends.
type TerminalStream interface {
	// Receive waits for output, which is valid until the next call. It skips what
	// the scrollback has dropped, and gives io.EOF once the terminal has ended.
	Receive() (TerminalOutput, error)
	Send(TerminalInput) error
}

// Terminals is how the server, which runs no program, reaches terminals.
type Terminals interface {
	Attach(ctx context.Context, t Terminal, offset int64) (TerminalStream, error)
	// Hosts lists those connected, by name.
	Hosts() []TerminalHost
	// Relay serves a host's connection until it or ctx ends, and closes it.
	Relay(ctx context.Context, name string, link io.ReadWriteCloser) error
}
