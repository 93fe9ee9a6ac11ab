package terminal

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"bdx/config"
)

// A tail keeps to its limits, and holds no terminal code and no secret.
func FuzzTail(f *testing.F) {
	const secret = "Zq7hunter2Xw9"
	scrubber := config.NewScrubber(secret)
	f.Add("\x1b]0;title\a\xff", "\x1b[0m\r\n")
	f.Add("", strings.Repeat("é", tailRunes-5))
	f.Add("", strings.Repeat("\nline", tailLines))
	f.Fuzz(func(t *testing.T, before, after string) {
		got := tail(scrubber, before+secret+after)
		require.True(t, utf8.ValidString(got))
		require.LessOrEqual(t, utf8.RuneCountInString(got), tailRunes)
		require.Less(t, strings.Count(got, "\n"), tailLines)
		require.False(t, strings.ContainsAny(got, "\x1b\r\x00"), "%q", got)
		if !strings.Contains(before+after, "Xw9") {
			require.NotContains(t, got, "2Xw9") // not even the end of one
		}
	})
}
