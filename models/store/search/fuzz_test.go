package search

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A doc is found by its own text, and by a query just when each word of that starts one of its own.
func FuzzQuery(f *testing.F) {
	f.Add("Authorize the OAuth flow", "AUTH fl")
	f.Add("検索 İstanbul ǅ e\u0301", "索 i")
	f.Add("#tag \xff", "#")
	f.Fuzz(func(t *testing.T, text, query string) {
		var x Index
		x.Put([]Doc{{ID: "doc", Text: text, Tags: []string{query}}})
		found := func(q string) bool {
			return x.Find(Query{Group: func(string) bool { return true }, Text: q, Limit: 1}).Total == 1
		}
		have, asked := slices.Collect(words(text)), slices.Collect(words(query))
		want := len(asked) > 0 || strings.TrimSpace(query) == ""
		for _, prefix := range asked {
			want = want && slices.ContainsFunc(have, func(word string) bool { return strings.HasPrefix(word, prefix) })
		}
		require.Equal(t, want, found(query))
		require.True(t, len(have) == 0 || found(text))
	})
}
