package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	tokenChar = `[\w.~+/=-]`
	assigned  = `["']?[ \t]*[:=][ \t]*["']?`
)

// credentialShapes match credentials that bdx does not hold; the first group
// is the label to keep. Patterns are slow, so each runs only on the lines that
// contain one of its hints.
var credentialShapes = []struct {
	hints   []string
	pattern *regexp.Regexp
}{
	{[]string{"authorization"}, regexp.MustCompile(`(?i)(authorization` + assigned + `(?:bearer|basic|token) +)` + tokenChar + `+`)},
	{[]string{"bearer"}, regexp.MustCompile(`(?i)(\bbearer[ \t]+)(?:` + tokenChar + `{16,}|` + tokenChar + `*(?:\d|[._]\w)` + tokenChar + `*)`)},
	{[]string{"key"}, regexp.MustCompile(`(?i)((?:api|access|secret)[ _-]?key` + assigned + `)` + tokenChar + `{4,}`)},
	{[]string{"token=", "secret=", "password="}, regexp.MustCompile(`(?i)((?:token|secret|password)=["']?)[^\s"'&]{4,}`)},
	{[]string{"token", "secret", "password"}, regexp.MustCompile(`(?i)((?:token|secret|password)` + assigned + `)[\w~+/=-]{20,}`)},
	{[]string{"sk-"}, regexp.MustCompile(`()\bsk-[\w-]{8,}`)},
	{[]string{"bdx_"}, regexp.MustCompile(`()\bbdx_[A-Z2-7]{52}`)},
	{[]string{"eyj"}, regexp.MustCompile(`()\beyJ[\w-]+\.[\w-]+\.[\w-]*`)},
}

// Clean makes text from an agent or a runner fit to store and show: valid
// UTF-8 with no terminal codes, no control characters but newline and tab, no
// held secret and nothing shaped like a credential. It is cut to maxRunes
// last, so that a cut cannot leave half of a secret.
func (s *Scrubber) Clean(text string, maxRunes int) string {
	// Redact twice: stripping can join a split secret, but a stray escape
	// can also swallow the first letter of a whole one.
	text = s.Redact(text)
	if printable := StripControls(text); printable != text {
		text = s.Redact(printable)
	}
	return cut(redactShapes(text), maxRunes)
}

// StripControls makes text safe to print: valid UTF-8 with no terminal codes,
// and no control characters but newline and tab.
func StripControls(text string) string {
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func redactShapes(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		for _, shape := range credentialShapes {
			if slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
				line = shape.pattern.ReplaceAllString(line, "${1}"+Redacted)
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

func cut(text string, maxRunes int) string {
	for i := range text {
		if maxRunes--; maxRunes < 0 {
			return text[:i]
		}
	}
	return text
}
