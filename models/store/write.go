package store

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"gorm.io/gorm"

	"bdx/models"
)

// maxBatch bounds how many writes share one commit, and so how long the first
// of them waits.
const maxBatch = 64

var errClosed = errors.New("the store is closed")

// Tx is a write transaction. Transactions run one at a time, across all
// processes, so what a Tx has read stays true until it commits.
type Tx struct {
	Reader
	topics    []Topic
	observers []Observer
	machine   string
	committed []func()
	saved     []models.Mission
}

// Notify wakes the subscribers of topics once the transaction has committed.
func (tx *Tx) Notify(topics ...Topic) { tx.topics = append(tx.topics, topics...) }

// AfterCommit has Write call fn before it returns, if the transaction commits.
func (tx *Tx) AfterCommit(fn func()) { tx.committed = append(tx.committed, fn) }

type write struct {
	fn   func(*Tx) error
	tx   Tx
	err  error
	done chan struct{}
}

// Write runs fn in a transaction, and returns once its changes are on disk. If
// fn fails, none are kept. Writes that arrive together share a commit, so fn
// must be brief and must not call Write. Once fn has begun, ctx is ignored:
// the result says whether the write happened, unless it is ErrUncertain.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	s.observing.Lock()
	w := &write{fn: withArrival(ctx, fn), tx: Tx{Reader: Reader{recent: s.recent}, observers: s.observers, machine: s.machine}, done: make(chan struct{})}
	s.observing.Unlock()
	select {
	case s.writes <- w:
		if <-w.done; w.err == nil {
			for _, fn := range w.tx.committed {
				fn()
			}
		}
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closing:
		return errClosed
	}
}

func (s *Store) writeLoop() {
	defer close(s.closed)
	for {
		select {
		case first := <-s.writes:
			s.commit(first)
		case <-s.closing:
			return
		}
	}
}

// commit runs first, and every write that is waiting by then, in one
// transaction.
func (s *Store) commit(first *write) {
	batch := []*write{first}
	var topics []Topic
	var saved []models.Mission
	run := func(db *gorm.DB) error {
		for i := 0; i < len(batch); i++ {
			if err := batch[i].apply(db); err != nil {
				return err
			}
			if batch[i].err == nil {
				topics, saved = append(topics, batch[i].tx.topics...), append(saved, batch[i].tx.saved...)
			}
			if len(batch) < maxBatch {
				select {
				case next := <-s.writes:
					batch = append(batch, next)
				default:
				}
			}
		}
		return nil
	}
	var err error
	if s.shared == nil {
		err = s.writer.Transaction(run)
	} else {
		err = s.shared.transact(run, func() []Topic { return topics })
	}
	if err == nil {
		s.recent.remember(saved)
		s.feed.publish(topics)
	}
	for _, w := range batch {
		if err != nil {
			w.err = fmt.Errorf("commit: %w", err)
		}
		close(w.done)
	}
}

// apply runs the write inside a savepoint, so that its failure leaves the rest
// of the batch alone. It returns an error only if the whole batch is spoilt.
func (w *write) apply(db *gorm.DB) error {
	if err := db.Exec("SAVEPOINT one_write").Error; err != nil {
		return err
	}
	w.tx.db = db
	if w.err = w.call(); w.err != nil {
		if err := db.Exec("ROLLBACK TO SAVEPOINT one_write").Error; err != nil {
			return errors.Join(w.err, err)
		}
	}
	return db.Exec("RELEASE SAVEPOINT one_write").Error
}

// call turns a panic into an error, as the writer serves every other caller too.
func (w *write) call() (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic in a write: %v\n%s", p, debug.Stack())
		}
	}()
	return w.fn(&w.tx)
}
