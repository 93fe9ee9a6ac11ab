package slack

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// What Slack has only escaped comes back as typed, and no reply can hold a mention or a link.
func FuzzText(f *testing.F) {
	f.Add("a < b && <!channel> &amp; <https://example.com|there> <@U1|>")
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, text, asTyped(escaper.Replace(text)))
		require.NotContains(t, newReply(asTyped(text)).Text, "<")
	})
}
