package harness

import (
	"fmt"
	"time"
)

// Patience bounds every wait. It is long because test machines are often busy.
const Patience = 90 * time.Second

// Until calls check until it returns nil. Once Patience is spent it returns
// the last error.
func Until(check func() error) error {
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", Patience, err)
		}
		time.Sleep(pause)
	}
}
