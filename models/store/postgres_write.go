package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"bdx/models"
)

const (
	// writeLock is the key of the advisory lock that every write transaction holds.
	writeLock = 0x626478 // "bdx"
	// writeTimeout bounds a transaction, should the network swallow it.
	writeTimeout = time.Minute
	// settlePatience is how long the fate of an unanswered commit is asked after.
	settlePatience = 20 * time.Second
)

// ErrUncertain is the result of a write whose commit may or may not have happened.
var ErrUncertain = models.Errorf(models.Unavailable,
	"the database was lost while saving, so the change may or may not have been kept; check before you repeat it, or repeat it with the same idempotency key")

// shared writes to a database that other processes write to as well.
type shared struct {
	db      *gorm.DB
	id      string
	commits int64
}

// lockWrites waits for the transaction's turn. A frozen process loses its turn
// after 10 s, and no setting of the server makes a commit less than durable.
func lockWrites(tx *gorm.DB) error {
	return tx.Exec(fmt.Sprintf(`SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = '10s';
		SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off';
		SELECT pg_advisory_xact_lock(%d)`, writeLock)).Error
}

// transact runs fn under the write lock, and tells the other processes of the
// topics that it touched. Any error but ErrUncertain means that nothing was kept.
func (s *shared) transact(fn func(*gorm.DB) error, touched func() []Topic) error {
	s.commits++
	committing := false
	err := s.locked(writeTimeout, func(tx *gorm.DB) error {
		if err := fn(tx); err != nil {
			return err
		}
		err := tx.Exec(`WITH noted AS (
				INSERT INTO commits VALUES ($1, $2, $3) ON CONFLICT (writer) DO UPDATE SET number = $2, written_at = $3
			) SELECT pg_notify($4, payload) FROM unnest($5::text[]) payload`,
			s.id, s.commits, models.Now(), feedChannel, payloads(s.id, touched())).Error
		committing = err == nil
		return err
	})
	if err == nil || !committing {
		return err
	}
	return s.settle(err)
}

// settle finds out whether the commit that failed with cause happened all the
// same. Whoever has the lock knows that the transaction is over, one way or
// the other.
func (s *shared) settle(cause error) error {
	for deadline := time.Now().Add(settlePatience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		var last int64
		err := s.locked(time.Until(deadline), func(tx *gorm.DB) error {
			return tx.Raw("SELECT number FROM commits WHERE writer = ?", s.id).Scan(&last).Error
		})
		if err == nil && last == s.commits {
			return nil
		} else if err == nil {
			return cause
		}
	}
	return errors.Join(ErrUncertain, cause)
}

func (s *shared) locked(timeout time.Duration, fn func(*gorm.DB) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return s.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		if err := lockWrites(tx); err != nil {
			return err
		}
		return fn(tx)
	})
}
