package process

import (
	"bytes"
	"slices"
)

// redacted is config.Redacted. Importing that would make every keeper load the
// configuration's libraries.
const redacted = "[redacted]"

// redactor removes secrets from a stream, however it is cut into chunks. It
// holds back only an ending that could be the start of a secret.
type redactor struct {
	secrets [][]byte // longest first
	peek    int      // how much of such an ending may go out anyway

	held  []byte
	shown int // how much of held has gone out
	out   []byte
}

func newRedactor(secrets []string, peek int) *redactor {
	r := &redactor{peek: peek}
	for _, secret := range secrets {
		if secret != "" {
			r.secrets = append(r.secrets, []byte(secret))
			r.peek = min(r.peek, len(secret)/2)
		}
	}
	slices.SortFunc(r.secrets, func(a, b []byte) int { return len(b) - len(a) })
	return r
}

// redact returns what can be recorded now; it is valid until the next call.
func (r *redactor) redact(chunk []byte, last bool) []byte {
	r.held = append(r.held, chunk...)
	text := r.held
	r.out = r.out[:0]
	show := func(n int) {
		if n > r.shown {
			r.out, r.shown = append(r.out, text[r.shown:n]...), n
		}
	}
	for {
		open := len(text)
		if !last {
			open = r.unfinished(text)
		}
		start, end := r.first(text)
		if start >= open {
			show(min(open+r.peek, len(text)))
			r.held, r.shown = append(r.held[:0], text[open:]...), r.shown-open
			return r.out
		}
		show(start)
		r.out = append(r.out, redacted...)
		text, r.shown = text[end:], max(r.shown-end, 0)
	}
}

// first finds the first secret in text, and the longest of those that start
// there. With none, it returns the end of text.
func (r *redactor) first(text []byte) (start, end int) {
	start, end = len(text), len(text)
	for _, secret := range r.secrets {
		if i := bytes.Index(text[:min(start+len(secret), len(text))], secret); i >= 0 && i < start {
			start, end = i, i+len(secret)
		}
	}
	return start, end
}

// unfinished finds where the longest ending of text begins that more text could
// make into a secret.
func (r *redactor) unfinished(text []byte) int {
	open := len(text)
	for _, secret := range r.secrets {
		for i := max(len(text)-len(secret)+1, 0); i < open; i++ {
			if text[i] == secret[0] && bytes.HasPrefix(secret, text[i:]) {
				open = i
			}
		}
	}
	return open
}
