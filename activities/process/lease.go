package process

import (
	"io"
	"os"
	"time"
)

// takeUpWithin bounds how long a run outlives a starter that died before it
// could take up the lease.
const takeUpWithin = 15 * time.Second

// Lease takes up the lease of a run that has a [Spec.Lease], and must follow
// its start at once. Each write renews it. Closing it, as the end of this
// process also does, stops the run.
func (p *Process) Lease() (io.WriteCloser, error) { return p.send(request{Op: opLease}) }

// lease stops a run that nobody vouches for any longer.
type lease struct {
	term  time.Duration
	timer *time.Timer
}

func (k *keeper) newLease() *lease {
	if k.spec.Lease == 0 {
		return nil
	}
	return &lease{k.spec.Lease, time.AfterFunc(min(k.spec.Lease, takeUpWithin), func() { k.stop(LeaseEnded) })}
}

func (l *lease) serve(holder *os.File) {
	defer l.timer.Reset(0)
	for buf := make([]byte, 64); ; {
		l.timer.Reset(l.term)
		if _, err := holder.Read(buf); err != nil {
			return
		}
	}
}
