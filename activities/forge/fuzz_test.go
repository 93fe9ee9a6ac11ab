package forge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Defused text reads the same, and holds nothing that a host acts on.
func FuzzDefuse(f *testing.F) {
	f.Add("Fixes #1, GH-2 and https://h/o/r/issues/3 @ada\n /merge\n&#35;4 <img> ![x](y) ##5")
	f.Fuzz(func(t *testing.T, text string) {
		defused := defuse(text)
		require.Equal(t, strings.ReplaceAll(text, "\u200b", ""), strings.ReplaceAll(defused, "\u200b", ""))
		require.NotRegexp(t, `@[^\x{200b}]|#\d|(?i:gh)-\d|/issues/\d|(?m:^/\w)|<[A-Za-z]|!\[`, defused)
	})
}
