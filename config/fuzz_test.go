package config

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// A file means the same with a byte order mark before it, and what loads is within its bounds.
func FuzzConfigFile(f *testing.F) {
	f.Add("listen: 127.0.0.1:1\r\ndispatch:\r\n  provider: [webhook, Claude]\r\n  run_limit: 90s\r\n")
	f.Add("agents: &a {max: 2}\nprojects:\n  Shop: {setup: make, copy: [.env], color: '#2f81f7'}\n")
	f.Add("tackle_repositories: &m {shop: {url: *m}}\nacp: {agents: {x: {command: [a, b]}}}\n")
	f.Add("projects: &p {a: *p}\n<<: *p\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "file") || !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") {
			t.Skip("it would have other files read, or has a mark of its own")
		}
		isolate(t, text)
		cfg, err := Load(nil)
		isolate(t, "\ufeff"+text)
		_, markedErr := Load(nil)
		require.Equal(t, err == nil, markedErr == nil, "%v\n%v", err, markedErr)
		if err == nil {
			require.NoError(t, checkAddress(cfg.Listen))
			require.Positive(t, cfg.Agents.Max)
			require.Positive(t, cfg.Dispatch.RunLimit)
			require.GreaterOrEqual(t, cfg.RateLimitPerMin, 0)
		}
	})
}

// The secret is put between any two texts, in any of its forms, split by a third.
func FuzzScrubber(f *testing.F) {
	const secret = `Zq7/hunter2+"Xw9=`
	s := NewScrubber(secret)
	f.Add("key=", "", " Bearer abc.def", uint8(0), uint8(0))
	f.Add("\x1b[", "\x1b[31m", "\xff", uint8(3), uint8(5))
	f.Add("Zq7/", "\r\x00", secret, uint8(0), uint8(9))
	f.Fuzz(func(t *testing.T, before, inside, after string, which, at uint8) {
		forms := s.Forms()
		form := forms[int(which)%len(forms)]
		split := int(at) % len(form)
		text := before + form[:split] + inside + form[split:] + after
		redacted, clean := s.Redact(text), s.Clean(text, 100)
		for _, form := range forms {
			require.NotContains(t, redacted, form)
			require.NotContains(t, clean, form)
		}
		require.True(t, utf8.ValidString(clean))
		require.LessOrEqual(t, utf8.RuneCountInString(clean), 100)
		require.False(t, strings.ContainsFunc(clean, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }), "%q", clean)
	})
}
