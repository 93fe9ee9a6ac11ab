package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// folderVersion numbers the layout below and the requests on the socket. A
// server must go on reading the versions before its own.
const folderVersion = 1

// The files in a keeper's folder, beside the segments of each [Stream].
const (
	lockFile    = "lock"    // held from before the start until after the exit
	startedFile = "started" // a record, written before the command runs
	commandFile = "command" // the identity of the command
	socketFile  = "input"
	stalledFile = "stalled" // exists while the run is silent
	exitFile    = "exit"    // an Exit
)

// record is what a later server needs to know of a keeper.
type record struct {
	Version int      `json:"version"`
	Boot    string   `json:"boot"`
	Keeper  identity `json:"keeper"`
	// Marker is an entry in the environment of every process of the run.
	Marker string `json:"marker"`
	// Segment is the size of each full file of output.
	Segment int64 `json:"segment"`
}

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// errLocked means that a keeper, or someone about to start one, has the folder.
var errLocked = errors.New("the folder is locked")

// lock takes the folder's lock without waiting. Closing the file releases it.
func (f folder) lock() (*os.File, error) {
	file, err := os.OpenFile(f.path(lockFile), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, errLocked
		}
		return nil, fmt.Errorf("lock %s: %w", f, err)
	}
	return file, nil
}

// write makes a file appear whole. Only the holder of the lock may call it.
func (f folder) write(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.WriteFile(f.path(name+".new"), data, 0o600); err != nil {
		return err
	}
	return os.Rename(f.path(name+".new"), f.path(name))
}

// read fills value from a file, and reports whether it could. A file that a
// power cut left incomplete counts as missing.
func (f folder) read(name string, value any) (bool, error) {
	data, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && json.Unmarshal(data, value) == nil, err
}

// sync sends files to the disk. If it fails, a power cut makes the run lost,
// which is handled anyway.
func (f folder) sync(names ...string) {
	for _, name := range names {
		if file, err := os.Open(f.path(name)); err == nil {
			_ = file.Sync()
			file.Close()
		}
	}
}
