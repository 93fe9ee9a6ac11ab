package sandbox

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// maxInterpreters bounds a chain of scripts that name each other after "#!".
const maxInterpreters = 4

// managers are the version managers that find their toolchains by a variable,
// or else under HOME. A command has another HOME, so it is given the variable.
var managers = []struct{ variable, folder string }{
	{"RUSTUP_HOME", ".rustup"},
	{"PYENV_ROOT", ".pyenv"},
	{"RBENV_ROOT", ".rbenv"},
	{"NVM_DIR", ".nvm"},
	{"VOLTA_HOME", ".volta"},
	{"ASDF_DATA_DIR", ".asdf"},
	{"MISE_DATA_DIR", ".local/share/mise"},
	{"SDKMAN_DIR", ".sdkman"},
	{"UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"},
	{"GOROOT", ""},
	{"JAVA_HOME", ""},
}

// certificateVariables name files that a command needs in order to use TLS.
var certificateVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}

// userCredentials stay hidden even when a folder on PATH holds them.
var userCredentials = []string{
	".ssh", ".gnupg", ".aws", ".docker", ".kube", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".config/gh",
	".config/gcloud", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".codex/auth.json",
	".claude/.credentials.json", ".nvm/versions/node/*/etc/npmrc",
}

// managed maps the variable of each installed manager to its folder.
func (s *Sandbox) managed() map[string]string {
	found := map[string]string{}
	for _, m := range managers {
		folder := os.Getenv(m.variable)
		if folder == "" && m.folder != "" && s.home != "" {
			folder = filepath.Join(s.home, m.folder)
		}
		if exists(folder) {
			found[m.variable] = folder
		}
	}
	return found
}

// searchPath is PATH without the entries that depend on the working folder.
func searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// toolchains lists the folders on PATH, what their programs are linked to and
// load, and the version managers' folders.
func (s *Sandbox) toolchains() []string {
	var paths []string
	for _, folder := range s.managed() {
		paths = append(paths, folder)
	}
	for _, variable := range certificateVariables {
		paths = append(paths, os.Getenv(variable))
	}
	for _, dir := range resolveAll(searchPath()) {
		if s.shared(dir) || slices.ContainsFunc(systemFolders, func(system string) bool { return covers(system, dir) }) {
			continue
		}
		paths = append(append(paths, dir), s.beside(dir)...)
		entries, _ := os.ReadDir(dir) // PATH often names folders that are gone
		for _, entry := range entries {
			if entry.Type() == os.ModeSymlink {
				if target := resolve(filepath.Join(dir, entry.Name())); filepath.Dir(target) != dir && isProgram(target) {
					paths = append(paths, s.packageOf(target)...)
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

// beside lists what the programs in a bin folder load from next to it. Only a
// known kind of installation is granted whole: the parent of a bin folder may
// as well be a project, or hold a registry's token.
func (s *Sandbox) beside(bin string) []string {
	prefix := filepath.Dir(bin)
	if filepath.Base(bin) != "bin" || s.shared(prefix) {
		return nil
	}
	for _, sign := range []string{"pkg/tool", "pyvenv.cfg", "conda-meta", "lib/jvm.cfg", "Cellar"} {
		if exists(filepath.Join(prefix, sign)) {
			return []string{prefix}
		}
	}
	paths := []string{bin}
	for _, name := range []string{"lib", "lib64", "libexec", "include"} {
		paths = append(paths, filepath.Join(prefix, name))
	}
	return paths
}

// packageOf lists the program at a resolved path, and what was installed with it.
func (s *Sandbox) packageOf(program string) []string {
	if before, _, ok := strings.Cut(program, "/node_modules/"); ok {
		return []string{before + "/node_modules"}
	}
	return append(s.beside(filepath.Dir(program)), program)
}

// installation lists what running a program reads, its interpreters included.
func (s *Sandbox) installation(program string, interpreters int) []string {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil // starting it will say so
	}
	paths := s.packageOf(resolve(path))
	if interpreters > 0 {
		for _, interpreter := range shebang(path) {
			paths = append(paths, s.installation(interpreter, interpreters-1)...)
		}
	}
	return paths
}

// shebang returns the words of a script's "#!" line that may name programs.
func shebang(script string) []string {
	file, err := os.Open(script)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256)) // as much as the kernel reads
	line, _, _ := bytes.Cut(head, []byte("\n"))
	if words, ok := bytes.CutPrefix(line, []byte("#!")); ok {
		return strings.Fields(string(words))
	}
	return nil
}

// shared reports whether a folder holds the user's things at large, so that
// being on PATH is no reason to grant it.
func (s *Sandbox) shared(folder string) bool {
	return folder == "/" || covers(folder, s.home) || covers(folder, s.temp)
}

// credentials lists the user's own secrets that exist.
func (s *Sandbox) credentials() []string {
	var paths []string
	for _, name := range userCredentials {
		matches, _ := fs.Glob(os.DirFS(s.home), name) // the patterns are valid
		for _, match := range matches {
			paths = append(paths, resolve(filepath.Join(s.home, match)))
		}
	}
	return paths
}
