package process

import (
	"io"
	"os"
	"time"
)

// Lease takes up the lease of a run that has a [Spec.Lease]. Each write renews
// it. Closing it, as the end of this process also does, stops the run.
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
	return &lease{k.spec.Lease, time.AfterFunc(k.spec.Lease, func() { k.stop(LeaseEnded) })}
}

func (l *lease) serve(holder *os.File) {
	defer l.timer.Reset(0)
	for buf := make([]byte, 64); ; l.timer.Reset(l.term) {
		if _, err := holder.Read(buf); err != nil {
			return
		}
	}
}
