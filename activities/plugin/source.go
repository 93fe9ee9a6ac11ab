package plugin

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"

	"bdx/config"
)

// The limits on a plugin's folder.
const (
	maxEntries = 1000 // files and folders
	maxBytes   = 32 << 20
)

// source is a plugin's files, by slash-separated path. It is read once, so
// what is hashed, what is reviewed and what is copied are the same bytes.
type source map[string]file

type file struct {
	data       []byte
	executable bool
}

// readSource reads a folder, other than its .git. A link to a file in the
// folder counts as that file; any other link is an error.
func readSource(dir string) (source, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer root.Close()
	src, entries, room := source{}, 0, maxBytes
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case name == ".git" && entry.IsDir():
			return fs.SkipDir
		}
		if entries++; entries > maxEntries {
			return fmt.Errorf("it holds more than %d files and folders", maxEntries)
		}
		if !utf8.ValidString(name) {
			return fmt.Errorf("the name %q is not UTF-8", name)
		}
		if entry.IsDir() {
			return nil
		}
		f, err := readFile(root, name, room)
		if _, unopened := errors.AsType[*fs.PathError](err); unopened && entry.Type() == fs.ModeSymlink {
			return fmt.Errorf("%q is a link that leaves the folder or leads nowhere", name)
		}
		src[name], room = f, room-len(f.data)
		return err
	})
	return src, err
}

func readFile(root *os.Root, name string, room int) (file, error) {
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would otherwise wait
	if err != nil {
		return file{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return file{}, err
	}
	if !info.Mode().IsRegular() {
		return file{}, fmt.Errorf("%q is neither a plain file nor a link to one", name)
	}
	data, err := io.ReadAll(io.LimitReader(f, int64(room)+1))
	if len(data) > room {
		err = fmt.Errorf("it holds more than %d MiB", maxBytes>>20)
	}
	return file{data: data, executable: info.Mode()&0o100 != 0}, err
}

func (s source) hash() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(sum, "%q %t %x\n", name, s[name].executable, sha256.Sum256(s[name].data))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// write makes read-only copies of the files under dir, and waits for the disk.
func (s source) write(dir string) error {
	for name, f := range s {
		path, mode := filepath.Join(dir, name), fs.FileMode(0o400)
		if f.executable {
			mode = 0o500
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.data, mode); err != nil {
			return err
		}
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, config.Sync(path)) })
}
