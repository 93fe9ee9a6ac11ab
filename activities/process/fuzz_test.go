package process

import (
	"slices"
	"strings"
	"testing"
)

// However a stream is cut, it is redacted as the whole text would be.
func FuzzRedactor(f *testing.F) {
	f.Add("aab aaab aa", "aab", "aa", uint8(0))
	f.Add("key=hunter2hunter", "hunter2", "r2h", uint8(4))
	f.Fuzz(func(t *testing.T, text, long, short string, size uint8) {
		if short == "" || len(long) < len(short) {
			t.Skip("the replacer needs the longer secret first")
		}
		r, got := newRedactor([]string{short, long}, 0), ""
		for chunk := range slices.Chunk([]byte(text), int(size)+1) {
			got += string(r.redact(chunk, false))
		}
		got += string(r.redact(nil, true))
		if want := strings.NewReplacer(long, redacted, short, redacted).Replace(text); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
