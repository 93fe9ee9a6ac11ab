package local

import (
	"context"
	"errors"
	"os"

	"bdx/activities/process"
)

// StopRuns ends whatever still runs of a mission that was ended without this
// machine's knowing. Call it before Sweep, which then saves the agent's work.
func (h *Host) StopRuns(ctx context.Context, missionID string) error {
	runs, _ := os.ReadDir(h.path(runsDir, missionID)) // one that never launched has none
	for _, run := range runs {
		p, err := process.Attach(ctx, h.path(runsDir, missionID, run.Name(), keeperDir))
		if err == nil {
			_, err = p.Stop(ctx, process.Cancelled)
		}
		if err != nil && !errors.Is(err, process.ErrNeverStarted) {
			return err
		}
	}
	return nil
}
