package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(.*\.)?(un)?(licen[cs]e|copying|notice|patents)([-_.].*)?$`)

// copyLicences gathers those of Go, of each linked module, and of the web
// app's vendored files. A module that ships none is named in a note.
func copyLicences(to string) error {
	modules, err := output("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}", "./cmd/bdx")
	if err != nil {
		return err
	}
	goroot, err := output("go", "env", "GOROOT")
	if err != nil {
		return err
	}
	sources := map[string]string{"go": strings.TrimSpace(string(goroot)), "web": "server/web/static/vendor"}
	for line := range strings.Lines(string(modules)) {
		if module, dir, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			sources[module] = dir
		}
	}
	for name, dir := range sources {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		var files []string
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go" {
				files = append(files, entry.Name())
			}
		}
		if len(files) == 0 {
			err = write(filepath.Join(to, name, "README"), fmt.Appendf(nil, "%s ships no licence file. See its repository for its terms.\n", name))
		}
		if err := errors.Join(err, copyFiles(filepath.Join(to, name), dir, files...)); err != nil {
			return err
		}
	}
	return nil
}
