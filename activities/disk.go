package activities

import (
	"time"

	"bdx/models"
	"bdx/models/store"
)

// retryDiskEvery is how often a run that waits for room looks again.
const retryDiskEvery = 15 * time.Second

// DiskGate holds runs while the disk is nearly full.
func DiskGate(disk store.Disk) Gate {
	return func(store.Reader, *models.Mission) (hold *Hold, _ error) {
		if full := disk.Check(); full != nil {
			hold = &Hold{Attention: models.AttentionStalled, Reason: full.Error(), Until: time.Now().Add(retryDiskEvery)}
		}
		return hold, nil
	}
}
