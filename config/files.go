package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds every file that a setting names.
const maxFileSize = 1 << 20

// expandPath makes a path absolute and clean, reading a leading ~ as home.
func expandPath(path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = home + path[1:]
	}
	return filepath.Abs(path)
}

// readText reads a small file, dropping any byte order mark. Its errors leave
// the path out, in case a secret was typed where its file's name belongs.
func readText(path string) (string, error) {
	path, err := expandPath(path)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", withoutPath(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return "", withoutPath(err)
	}
	if len(text) > maxFileSize {
		return "", fmt.Errorf("larger than %d bytes", maxFileSize)
	}
	return string(text), nil
}

func withoutPath(err error) error { return cmp.Or(errors.Unwrap(err), err) }
