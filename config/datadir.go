package config

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

func defaultDataDir() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "bdx"), nil
	}
	dir, err := expandPath("~/.local/state/bdx")
	if err != nil {
		return "", fmt.Errorf("no default data folder (%w); set BDX_DATA_DIR", err)
	}
	return dir, nil
}

// LockDataDir creates the data folder, makes it private to its owner, and
// holds it against other servers until unlock is called or the process ends.
func LockDataDir(dir string) (unlock func() error, err error) {
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = os.Chmod(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder (%w); set BDX_DATA_DIR to a folder you own", err)
	}
	lock := flock.New(filepath.Join(dir, "server.lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder %s: %w", dir, err)
	}
	if !held {
		return nil, fmt.Errorf("another bdx server is using the data folder %s; stop it, or give this one its own BDX_DATA_DIR", dir)
	}
	return lock.Unlock, nil
}

// TokenFile returns the token kept at path, first creating a random one with
// mode 0600 if there is none. Racing callers all get the same token.
func TokenFile(path string) (string, error) {
	text, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = publish(path, rand.Text()+rand.Text()+"\n", os.Link); err == nil || errors.Is(err, fs.ErrExist) {
			text, err = ReadText(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("token file %s: %w", path, err)
	}
	token := strings.TrimSpace(text)
	if token == "" {
		return "", fmt.Errorf("token file %s is empty; delete it to get a new token", path)
	}
	return token, nil
}
