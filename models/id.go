package models

import (
	"crypto/rand"
	"encoding/hex"
)

// NewID returns the prefix, an underscore and 32 random hex digits.
func NewID(prefix string) string {
	var random [16]byte
	rand.Read(random[:])
	return prefix + "_" + hex.EncodeToString(random[:])
}
