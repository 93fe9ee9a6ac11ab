package git

import (
	"context"
	"errors"
	"time"
)

// refillDelay lets a launch get its agent going before the next spare competes with it.
const refillDelay = 500 * time.Millisecond

// spare is a clone that is made before a mission needs it.
type spare struct {
	hurry chan struct{} // closed by the launch that takes it
	done  chan struct{}
	rec   *record // once done; nil if it could not be made
}

// Warm keeps a spare clone of the project ready from now on. It runs the
// project's setup command unasked, so it is only for sandboxed projects.
func (cs *Checkouts) Warm(src Source) { cs.stock(src, 0, true) }

// refill replaces a warm project's spare.
func (cs *Checkouts) refill(src Source) { cs.stock(src, refillDelay, false) }

func (cs *Checkouts) stock(src Source, delay time.Duration, enrol bool) {
	cs.mu.Lock()
	old, warm := cs.spares[src.key()]
	if old != nil || !warm && !enrol {
		cs.mu.Unlock()
		return
	}
	s := &spare{hurry: make(chan struct{}), done: make(chan struct{})}
	cs.spares[src.key()] = s
	cs.mu.Unlock()

	cs.later("prepare a spare clone of "+src.Project, func(ctx context.Context) error {
		defer close(s.done)
		select {
		case <-time.After(delay):
		case <-s.hurry:
			return nil
		case <-ctx.Done():
			return nil
		}
		p, _, err := cs.plan(ctx, src)
		if err != nil {
			return err
		}
		w := cs.workspace(cs.newRecord(src))
		w.hurry = s.hurry
		if err := w.prepare(ctx, p); err != nil {
			return errors.Join(err, cs.discard(ctx, w.record))
		}
		s.rec = w.record
		return nil
	})
}

// key tells apart the repositories that one project may have.
func (src Source) key() string {
	if src.Dir == "" && src.Remote != nil {
		return src.Project + " " + src.Remote.URL
	}
	return src.Project + " " + src.Dir
}

// takeSpare returns the record of the project's spare, waiting for one that
// is under way, or else that of a clone yet to be made.
func (cs *Checkouts) takeSpare(ctx context.Context, src Source) *record {
	cs.mu.Lock()
	s := cs.spares[src.key()]
	if s != nil {
		cs.spares[src.key()] = nil
	}
	cs.mu.Unlock()
	if s == nil {
		return cs.newRecord(src)
	}
	close(s.hurry)
	select {
	case <-s.done:
		if s.rec != nil {
			return s.rec
		}
	case <-cs.ctx.Done():
	case <-ctx.Done():
		cs.later("remove a spare clone", func(ctx context.Context) error {
			if <-s.done; s.rec == nil {
				return nil
			}
			return cs.discard(ctx, s.rec)
		})
	}
	return cs.newRecord(src)
}
