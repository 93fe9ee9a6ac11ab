package store

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm/clause"

	"bdx/models"
)

// arrivalLife outlasts every sender's window for delivering again.
const arrivalLife = 8 * 24 * time.Hour

// ErrRepeated says that a delivery has been handled before.
var ErrRepeated = errors.New("the delivery was already handled")

// arrival is the memory of one delivery from an outside service.
type arrival struct {
	ID string
	// Attempt tells the handler that owns the delivery from one that races it.
	Attempt   string
	CreatedAt time.Time
}

type arrivalKey struct{}

// Once calls handle unless the delivery with the given id has been handled, in
// which case it returns ErrRepeated.
//
// The first Write under handle's context also commits the delivery's arrival,
// so no crash can part an effect from the memory of it, and of two handlers
// that race only one can write. The arrival travels in the context so that
// every command has this guarantee without knowing of it. A handler that
// writes nothing leaves an arrival only if it returns nil.
func (s *Store) Once(ctx context.Context, id string, handle func(context.Context) error) error {
	if seen, err := s.Read(ctx).Received(id); err != nil {
		return err
	} else if seen {
		return ErrRepeated
	}
	ours := arrival{ID: id, Attempt: models.NewID("try")}
	ctx = context.WithValue(ctx, arrivalKey{}, ours)
	if err := handle(ctx); err != nil {
		return err
	}
	if s.Read(ctx).owns(ours) == nil { // which spares the answer a turn at the writer
		return nil
	}
	return s.Write(ctx, func(*Tx) error { return nil })
}

// Received reports whether Once has handled the delivery.
func (r Reader) Received(id string) (bool, error) {
	return exists(r.db.Model(&arrival{}).Where("id = ?", id))
}

// withArrival makes fn first store the arrival that ctx carries, if any.
func withArrival(ctx context.Context, fn func(*Tx) error) func(*Tx) error {
	ours, ok := ctx.Value(arrivalKey{}).(arrival)
	if !ok {
		return fn
	}
	return func(tx *Tx) error {
		if err := tx.db.Where("created_at < ?", models.Now().Add(-arrivalLife)).Delete(&arrival{}).Error; err != nil {
			return err
		}
		if err := tx.db.Clauses(clause.OnConflict{DoNothing: true}).Create(&ours).Error; err != nil {
			return err
		}
		if err := tx.owns(ours); err != nil {
			return err
		}
		return fn(tx)
	}
}

// owns returns nil if the stored arrival is this attempt's, and ErrRepeated if
// it is another's.
func (r Reader) owns(ours arrival) error {
	stored, err := take[arrival](r.db.Where("id = ?", ours.ID), "the arrival is not stored")
	if err == nil && stored.Attempt != ours.Attempt {
		return ErrRepeated
	}
	return err
}
