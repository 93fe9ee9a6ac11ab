package tools

import (
	"context"
	"errors"

	"bdx/models"
	"bdx/models/store"
)

// EndOn ends the terminals and tool calls of a machine that was given up.
func EndOn(ctx context.Context, db *store.Store, machine string) error {
	return db.Write(ctx, func(tx *store.Tx) error {
		if on, err := tx.Machine(machine); err != nil || on.State != models.MachineGivenUp {
			return err
		}
		terminals, err := tx.LiveTerminals(machine)
		for _, id := range terminals {
			err = errors.Join(err, tx.UpdateTerminal(id, func(t *models.Terminal) {
				t.End(models.TerminalExited, "was lost when machine "+machine+" was given up")
			}))
		}
		calls, callsErr := tx.LiveCalls()
		for _, c := range calls {
			if c.Machine == machine {
				_, endErr := tx.UpdateCall(c.ID, func(c *models.Call) error {
					return failCall(tx, c, "An admin gave up machine "+machine+", which was carrying out the call.")
				})
				err = errors.Join(err, endErr)
			}
		}
		return errors.Join(err, callsErr)
	})
}
