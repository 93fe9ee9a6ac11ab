package config

import (
	"fmt"
	"strings"
)

// Secret is a credential that fmt, slog and JSON cannot reveal. The zero value
// is an unconfigured one.
type Secret struct {
	// A closure, because fmt prints even unexported fields, and follows pointers.
	read func() (string, error)
}

// NewSecret holds value without its surrounding space. A blank one is unconfigured.
func NewSecret(value string) Secret {
	if value = strings.TrimSpace(value); value == "" {
		return Secret{}
	}
	return Secret{read: func() (string, error) { return value, nil }}
}

// Configured reports whether the secret was set, even to an unreadable file.
func (s Secret) Configured() bool { return s.read != nil }

// Value returns the secret, or "" if it is not configured. The error, which is
// safe to show, says why its file could not be read.
func (s Secret) Value() (string, error) {
	if s.read == nil {
		return "", nil
	}
	return s.read()
}

// Format prints a placeholder for every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, Redacted) }

// MarshalText gives encoders and slog a placeholder.
func (Secret) MarshalText() ([]byte, error) { return []byte(Redacted), nil }
