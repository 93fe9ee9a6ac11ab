package store_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestArrivalIsCommittedWithTheEffect(t *testing.T) {
	s, crash := storetest.Open(t), errors.New("stopped before answering")
	err := s.Once(t.Context(), "one", func(ctx context.Context) error {
		require.NoError(t, s.Write(ctx, func(tx *store.Tx) error { return tx.SetArmed(false) }))
		return crash
	})
	require.ErrorIs(t, err, crash)
	require.ErrorIs(t, s.Once(t.Context(), "one", nil), store.ErrRepeated)
}

func TestFailedDeliveryMayComeAgain(t *testing.T) {
	s, failure := storetest.Open(t), errors.New("no effect")
	err := s.Once(t.Context(), "one", func(ctx context.Context) error {
		return s.Write(ctx, func(*store.Tx) error { return failure })
	})
	require.ErrorIs(t, err, failure)
	require.NoError(t, s.Once(t.Context(), "one", func(context.Context) error { return nil }))
	require.ErrorIs(t, s.Once(t.Context(), "one", nil), store.ErrRepeated)
}

func TestOnlyOneOfTwoRacingDeliveriesWrites(t *testing.T) {
	s, effects := storetest.Open(t), 0
	act := func(ctx context.Context) error {
		return s.Write(ctx, func(*store.Tx) error { effects++; return nil })
	}
	err := s.Once(t.Context(), "one", func(ctx context.Context) error {
		require.NoError(t, s.Once(t.Context(), "one", act))
		return act(ctx)
	})
	require.ErrorIs(t, err, store.ErrRepeated)
	require.Equal(t, 1, effects)
}
