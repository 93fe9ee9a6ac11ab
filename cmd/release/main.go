// Command release builds bdx for this machine's system, and packs it with its
// manual, deployment files, licences and shell completions. Run it from the
// repository's root:
//
//	go run ./cmd/release -version v1.0.0
package main

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"golang.org/x/mod/semver"
)

func main() {
	version := flag.String("version", "", "the version to build, such as v1.0.0")
	out := flag.String("out", "dist", "the folder for the archive and its checksum")
	flag.Parse()
	archive, err := release(*version, *out)
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
	fmt.Println(archive)
}

func release(version, out string) (archive string, err error) {
	if !semver.IsValid(version) {
		return "", fmt.Errorf("-version must be like v1.0.0, and %q is not", version)
	}
	scratch, err := os.MkdirTemp("", "bdx-release-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	name := fmt.Sprintf("bdx-%s-%s-%s", version, runtime.GOOS, runtime.GOARCH)
	if err := stage(filepath.Join(scratch, name), version); err != nil {
		return "", err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return "", err
	}
	archive = filepath.Join(out, name+".tar.gz")
	return archive, pack(scratch, archive)
}

// stage fills dir with what the archive holds.
func stage(dir, version string) error {
	bdx := filepath.Join(dir, "bdx")
	if _, err := output("go", "build", "-ldflags=-s -w -X main.release="+version, "-o", bdx, "./cmd/bdx"); err != nil {
		return err
	}
	for shell, name := range map[string]string{"bash": "bdx", "zsh": "_bdx", "fish": "bdx.fish"} {
		script, err := output(bdx, "completion", shell)
		if err := errors.Join(err, write(filepath.Join(dir, "completions", name), script)); err != nil {
			return err
		}
	}
	return errors.Join(
		copyFiles(dir, ".", "LICENSE", "README.md"),
		os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")),
		os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS("deploy")),
		copyLicences(filepath.Join(dir, "licences")),
	)
}

// pack archives dir, and writes the checksum beside it as sha256sum would.
func pack(dir, archive string) error {
	file, err := os.Create(archive)
	if err != nil {
		return err
	}
	sum := sha256.New()
	zipped := gzip.NewWriter(io.MultiWriter(file, sum))
	entries := tar.NewWriter(zipped)
	if err := errors.Join(entries.AddFS(os.DirFS(dir)), entries.Close(), zipped.Close(), file.Close()); err != nil {
		return err
	}
	return write(archive+".sha256", fmt.Appendf(nil, "%x  %s\n", sum.Sum(nil), filepath.Base(archive)))
}

func output(program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return out, nil
}

func copyFiles(to, from string, names ...string) error {
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(from, name))
		if err := errors.Join(err, write(filepath.Join(to, name), content)); err != nil {
			return err
		}
	}
	return nil
}

func write(file string, content []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, 0o644))
}
