package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// resolve makes path absolute and follows its links, as far as it exists.
func resolve(path string) string {
	if path == "" {
		return ""
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// resolveAll resolves the paths that are not empty.
func resolveAll(paths []string) []string {
	var resolved []string
	for _, path := range paths {
		if path != "" {
			resolved = append(resolved, resolve(path))
		}
	}
	return resolved
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// covers reports whether the resolved path is folder, or lies in it.
func covers(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" && path != "" && (rest == "" || rest[0] == '/' || folder == "/")
}

// outermost drops the paths that another covers.
func outermost(paths []string) []string {
	slices.Sort(paths)
	var kept []string
	for _, path := range paths {
		if !slices.ContainsFunc(kept, func(folder string) bool { return covers(folder, path) }) {
			kept = append(kept, path)
		}
	}
	return kept
}

// carve leaves the hidden paths out. A grant cannot exclude anything, so a
// folder that holds one is replaced by its other entries.
func carve(paths, hidden []string) []string {
	var kept []string
	for _, path := range paths {
		switch {
		case slices.ContainsFunc(hidden, func(h string) bool { return covers(h, path) }):
		case slices.ContainsFunc(hidden, func(h string) bool { return covers(path, h) }):
			entries, _ := os.ReadDir(path) // what cannot be listed is not granted
			for _, entry := range entries {
				if entry.Type() != fs.ModeSymlink {
					kept = append(kept, carve([]string{filepath.Join(path, entry.Name())}, hidden)...)
				}
			}
		default:
			kept = append(kept, path)
		}
	}
	return kept
}
