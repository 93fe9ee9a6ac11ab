package slack

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReplyIsCutAt3000Bytes(t *testing.T) {
	at := strings.Repeat("é", 1500)
	require.Equal(t, at, newReply(at).Text)
	require.InDelta(t, 2950, len(newReply(at+"a").Text), 50)
}
