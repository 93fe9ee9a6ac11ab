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

// ReadText reads a small file, dropping any byte order mark. Its errors leave
// the path out, in case a secret was typed where its file's name belongs.
func ReadText(path string) (string, error) {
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

// ReplaceFile gives path new content and mode 0600, atomically and durably.
func ReplaceFile(path string, content []byte) error { return publish(path, string(content), os.Rename) }

// publish makes path appear with all of its content and mode 0600. place is
// os.Link to keep a file that exists, or os.Rename to replace it.
func publish(path, content string, place func(draft, path string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := place(draft.Name(), path); err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}

// Sync sends a file, or a folder's entries, to the disk.
func Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
