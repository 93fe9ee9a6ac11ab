package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inheritedVariables describe the machine, and give access to nothing.
var inheritedVariables = []string{
	"USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ",
	"GOTOOLCHAIN", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "NO_PROXY", "no_proxy",
}

// addressVariables say where packages come from. They are inherited unless
// they hold a password.
var addressVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy",
	"GOPROXY", "GOSUMDB", "NPM_CONFIG_REGISTRY", "npm_config_registry", "PIP_INDEX_URL",
}

// Private names the folders that stand in for the user's own. They must be
// among the policy's writable paths.
type Private struct{ Home, Temp, Cache string }

// Create makes the folders.
func (p Private) Create() error {
	for _, folder := range p.Folders() {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return fmt.Errorf("make a private folder: %w", err)
		}
	}
	return nil
}

// Folders lists the folders, for [Grant.Write].
func (p Private) Folders() []string { return []string{p.Home, p.Temp, p.Cache} }

// Env returns a command's whole environment: the allowed variables of this
// process, and those that send every tool to the private folders.
func (s *Sandbox) Env(p Private) []string {
	return slices.Concat(s.env, []string{
		"HOME=" + p.Home,
		"TMPDIR=" + p.Temp,
		"XDG_CACHE_HOME=" + p.Cache,
		"GOCACHE=" + filepath.Join(p.Cache, "go-build"),
		"GOMODCACHE=" + filepath.Join(p.Cache, "go-mod"),
		"CARGO_HOME=" + filepath.Join(p.Cache, "cargo"),
		"PIP_CACHE_DIR=" + filepath.Join(p.Cache, "pip"),
		"npm_config_cache=" + filepath.Join(p.Cache, "npm"),
	})
}

// inherited picks the allowed variables from this process's environment.
func (s *Sandbox) inherited(extra []string) []string {
	env := []string{
		"PATH=" + strings.Join(searchPath(), string(filepath.ListSeparator)),
		"GOFLAGS=-modcacherw", // or the cache could not be removed
	}
	for variable, folder := range s.managed() {
		env = append(env, variable+"="+folder)
	}
	addresses := slices.DeleteFunc(slices.Clone(addressVariables), func(name string) bool {
		return strings.Contains(os.Getenv(name), "@")
	})
	for _, name := range slices.Concat(inheritedVariables, certificateVariables, addresses, extra) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
