package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

// Options say what every policy must hide, and what the user has added.
type Options struct {
	// State is bdx's data folder. A [Grant] may name a run's own folders in
	// it; nothing else may reach it.
	State string
	// Protected lists what no policy may reach: configuration, secret files.
	Protected []string
	// Read and Write are added to every policy.
	Read, Write []string
	// PassEnv names further variables that commands inherit.
	PassEnv []string
}

// Grant is what one command needs beyond the system and the toolchains.
type Grant struct {
	// Programs are names on PATH, or paths. Each becomes readable with its
	// installation and its interpreter.
	Programs    []string
	Read, Write []string
}

// Sandbox composes policies and environments for this machine. It is safe for
// concurrent use.
type Sandbox struct {
	home      string
	temp      string
	state     string
	hidden    []string // left out of what bdx grants unasked
	protected []string
	base      Policy
	env       []string
}

// New finds the machine's toolchains. It fails if an extra path in opts would
// expose something protected, or the whole of the user's home.
func New(opts Options) (*Sandbox, error) {
	home, _ := os.UserHomeDir() // a service may have none
	s := &Sandbox{home: resolve(home), temp: resolve(os.TempDir()), state: resolve(opts.State), protected: resolveAll(opts.Protected)}
	read, write := resolveAll(opts.Read), resolveAll(opts.Write)
	closed := append(resolveAll([]string{opts.State}), s.protected...)
	if err := s.check(slices.Concat(read, write), closed); err != nil {
		return nil, err
	}
	s.hidden = append(s.credentials(), closed...)
	s.base = Policy{Read: outermost(append(s.safe(slices.Concat(systemFolders, s.toolchains())), read...)), Write: write}
	s.env = s.inherited(opts.PassEnv)
	return s, nil
}

// Policy adds g to what every command gets. It fails if g covers bdx's state or
// the user's home, or covers or lies in anything protected.
func (s *Sandbox) Policy(g Grant) (*Policy, error) {
	read, write := resolveAll(g.Read), resolveAll(g.Write)
	if err := s.check(slices.Concat(read, write), s.protected); err != nil {
		return nil, err
	}
	for _, program := range g.Programs {
		read = append(read, s.safe(s.installation(program, maxInterpreters))...)
	}
	return &Policy{Read: outermost(slices.Concat(s.base.Read, read)), Write: outermost(slices.Concat(s.base.Write, write))}, nil
}

// check refuses paths that cover the home or the state, or overlap closed.
func (s *Sandbox) check(paths, closed []string) error {
	var errs []error
	for _, path := range paths {
		if covers(path, s.home) {
			errs = append(errs, fmt.Errorf("the sandbox cannot grant %s: that is all of the home folder", path))
		} else if covers(path, s.state) {
			errs = append(errs, fmt.Errorf("the sandbox cannot grant %s: it holds bdx's state, %s", path, s.state))
		} else if i := slices.IndexFunc(closed, func(c string) bool { return covers(path, c) || covers(c, path) }); i >= 0 {
			errs = append(errs, fmt.Errorf("the sandbox cannot grant %s: %s is protected", path, closed[i]))
		}
	}
	return errors.Join(errs...)
}

// safe narrows paths that bdx chose itself to the parts that exist and hold
// nothing secret.
func (s *Sandbox) safe(paths []string) []string {
	paths = slices.DeleteFunc(resolveAll(paths), func(path string) bool { return !exists(path) || s.shared(path) })
	return carve(paths, s.hidden)
}
