package config

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Redacted stands in for a secret that was removed.
const Redacted = "[redacted]"

// minFragment is the shortest piece of base64 that is told apart from chance.
const minFragment = 10

// Scrubber removes known secrets from text. It is safe for concurrent use.
type Scrubber struct {
	mu       sync.RWMutex
	forms    []string // longest first, so a secret that contains another goes whole
	replacer *strings.Replacer
}

// NewScrubber returns a Scrubber that holds the given secrets.
func NewScrubber(secrets ...string) *Scrubber {
	s := &Scrubber{}
	for _, secret := range secrets {
		s.Add(secret)
	}
	return s
}

// Add holds one more secret. A blank one is ignored.
func (s *Scrubber) Add(secret string) {
	if secret = strings.TrimSpace(secret); secret == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, form := range encodings(secret) {
		if !slices.Contains(s.forms, form) {
			s.forms = append(s.forms, form)
		}
	}
	slices.SortStableFunc(s.forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range s.forms {
		pairs = append(pairs, form, Redacted)
	}
	s.replacer = strings.NewReplacer(pairs...)
}

// Redact replaces the held secrets, also where they are URL-encoded, quoted or
// in base64, and changes nothing else.
func (s *Scrubber) Redact(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	// Searching is far cheaper than replacing, and most text holds no secret.
	for _, form := range s.forms {
		if strings.Contains(text, form) {
			return s.replacer.Replace(text)
		}
	}
	return text
}

// Finds reports whether text has anything that Redact would replace.
func (s *Scrubber) Finds(text string) bool { return s.Redact(text) != text }

// Forms lists every string that Redact replaces, for redacting in another
// process.
func (s *Scrubber) Forms() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.forms)
}

// Writer redacts each write on its way to w. It suits slog's handlers, which
// write one whole record at a time.
func (s *Scrubber) Writer(w io.Writer) io.Writer { return redactingWriter{s, w} }

type redactingWriter struct {
	scrubber *Scrubber
	next     io.Writer
}

func (w redactingWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.next, w.scrubber.Redact(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// encodings lists the ways a secret is commonly written out.
func encodings(secret string) []string {
	inJSON, _ := json.Marshal(secret) // a string always encodes
	quoted, inQuery := strconv.Quote(secret), url.QueryEscape(secret)
	forms := []string{
		secret,
		string(inJSON[1 : len(inJSON)-1]),
		quoted[1 : len(quoted)-1],
		inQuery,
		strings.ReplaceAll(inQuery, "+", "%20"),
		url.PathEscape(secret),
	}
	for _, padded := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		raw := padded.WithPadding(base64.NoPadding)
		forms = append(forms, padded.EncodeToString([]byte(secret)), raw.EncodeToString([]byte(secret)))
		// Inside longer data, as in Basic credentials, the secret starts at
		// any of three offsets; its whole groups encode alike wherever it is.
		for skip := range min(3, len(secret)) {
			rest := secret[skip:]
			if fragment := raw.EncodeToString([]byte(rest[:len(rest)/3*3])); len(fragment) >= minFragment {
				forms = append(forms, fragment)
			}
		}
	}
	return forms
}
