package models

import (
	"crypto/rand"
	"encoding/hex"
	"regexp"
	"strings"
)

// NewID returns the prefix, an underscore and 32 random hex digits.
func NewID(prefix string) string {
	var random [16]byte
	rand.Read(random[:])
	return prefix + "_" + hex.EncodeToString(random[:])
}

var idPattern = regexp.MustCompile(`^[a-z]+_[0-9a-f]{32}$`)

// isID reports whether id has the form that NewID gives the prefix.
func isID(prefix, id string) bool {
	return strings.HasPrefix(id, prefix+"_") && idPattern.MatchString(id)
}
