package git

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// maxName leaves room for suffixes in a file name of 255 bytes.
const maxName = 100

var unsafeInRef = regexp.MustCompile(`[^A-Za-z0-9_.-]+|\.\.+|^[.-]+|\.$|\.lock$`)

// refSafe returns text if it can be one component of a ref or path. Otherwise
// it returns something like it that can, and that no other text gives.
func refSafe(text string) string {
	safe := unsafeInRef.ReplaceAllString(text, "_")
	if safe == text && text != "" && len(text) <= maxName {
		return text
	}
	return fmt.Sprintf("%.*s_%.6x", maxName, strings.TrimRight(safe, "_"), sha256.Sum256([]byte(text)))
}
