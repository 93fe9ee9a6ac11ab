package process

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestALongLeaseEndsSoonUnlessItIsTakenUp(t *testing.T) {
	t.Parallel()
	spec := shell("sleep 600")
	spec.Lease = time.Hour
	taken := start(t, spec)
	lease := must(taken.Lease())
	untaken := start(t, spec)

	assert.Equal(t, LeaseEnded, must(untaken.Wait(patience(t))).Stopped)
	assert.Nil(t, must(taken.State()).Exit)
	assert.NoError(t, lease.Close())
	assert.Equal(t, LeaseEnded, must(taken.Wait(patience(t))).Stopped)
}
