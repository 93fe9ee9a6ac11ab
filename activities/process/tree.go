package process

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

// Grace is how long a run's processes have between SIGTERM and SIGKILL.
const Grace = 5 * time.Second

// pressInterval is how often a tree that is being ended is searched again.
const pressInterval = 20 * time.Millisecond

// identity names one process of one boot, even when its pid is used again.
type identity struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
}

// proc is a live process.
type proc struct {
	identity
	parent, session int
}

// tree finds and ends the processes of a run.
type tree struct {
	record record
	hangUp bool // also send SIGHUP, which a shell on a terminal obeys

	known   map[identity]bool
	asked   map[identity]bool // has had SIGTERM
	pressed time.Time         // when the grace began
}

func newTree(r record, command identity) *tree {
	return &tree{record: r, known: map[identity]bool{command: true}, asked: map[identity]bool{}}
}

// members lists the processes that are known, carry the marker, or descend from
// or share a session with one that does. Every such session began in the run.
func (t *tree) members() ([]proc, error) {
	candidates, err := listProcs()
	if err != nil {
		return nil, err
	}
	pids, sessions := map[int]bool{}, map[int]bool{}
	inKeeper := t.record.Keeper.PID == os.Getpid()
	pids[os.Getpid()] = inKeeper
	candidates = slices.DeleteFunc(candidates, func(p proc) bool { return p.Start < t.record.Keeper.Start || p.PID == os.Getpid() })

	var members []proc
	useMarker := !inKeeper || !adoptsOrphans
	for found := -1; found != len(members); useMarker = false {
		found = len(members)
		for _, p := range candidates {
			related := t.known[p.identity] || pids[p.parent] || sessions[p.session]
			if !pids[p.PID] && (related || useMarker && hasVariable(p.PID, t.record.Marker)) {
				t.known[p.identity], pids[p.PID], sessions[p.session] = true, true, true
				members = append(members, p)
			}
		}
	}
	return members, nil
}

// press signals the members and says how many there are. The first call sends
// SIGTERM, and any after the grace SIGKILL. In between, a new process is left to
// its parent, which may be cleaning up with it, unless it is an orphan.
func (t *tree) press() (int, error) {
	members, err := t.members()
	if err != nil {
		return 0, err
	}
	first := t.pressed.IsZero()
	if first {
		t.pressed = time.Now()
	}
	for _, p := range members {
		orphan := !slices.ContainsFunc(members, func(other proc) bool { return other.PID == p.parent })
		switch {
		case time.Since(t.pressed) >= Grace:
			p.signal(syscall.SIGKILL)
		case first || orphan && !t.asked[p.identity]:
			t.asked[p.identity] = true
			p.signal(syscall.SIGTERM)
			if t.hangUp {
				p.signal(syscall.SIGHUP)
			}
			p.signal(syscall.SIGCONT)
		}
	}
	return len(members), nil
}

// endSurvivors ends the tree of a keeper that is gone, and says how many
// processes it had.
func (t *tree) endSurvivors() (int, error) {
	survivors, err := t.press()
	for left := survivors; left > 0 && err == nil; left, err = t.press() {
		if time.Since(t.pressed) > 2*Grace {
			return 0, fmt.Errorf("%d processes of a lost run cannot be killed", left)
		}
		time.Sleep(pressInterval)
	}
	return survivors, err
}

// signal reaches this process or none. On Linux, the handle is a pidfd, which
// holds on to the process whose start is then compared.
func (id identity) signal(sig syscall.Signal) {
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return
	}
	defer handle.Release() //nolint:errcheck // it only closes the handle
	if now, err := inspect(id.PID); err == nil && now.identity == id {
		_ = handle.Signal(sig) // one that remains is found again
	}
}
