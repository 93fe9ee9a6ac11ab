// Package fakeforge stands in for a code host: one repository, with a real git
// remote over HTTPS, the part of the host's API that bdx uses, and its webhooks.
package fakeforge

import (
	"crypto/rand"
	"encoding/pem"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
)

// Flavor is the host to imitate.
type Flavor string

// The flavors. bdx takes only bitbucket.org for Cloud, so its binary cannot be
// pointed at that one.
const (
	GitHub     Flavor = "github"
	GitLab     Flavor = "gitlab"
	Cloud      Flavor = "bitbucket-cloud"
	DataCenter Flavor = "bitbucket-datacenter"
)

// Kind is the host's name in bdx's settings and routes.
func (f Flavor) Kind() string {
	kind, _, _ := strings.Cut(string(f), "-")
	return kind
}

// Repo is the path of the repository. Writer may push to it, Reader may only
// read it, and the host knows of no other member.
const (
	Repo   = "acme/shop"
	Writer = "wren"
	Reader = "wre" // a search for it finds Writer too
)

// Forge is a running stand-in.
type Forge struct {
	*httptest.Server
	Flavor        Flavor
	Token, Secret string
	// Dir is the bare repository, and Remote its address.
	Dir, Remote string

	t      testing.TB
	caFile string

	mu        sync.Mutex
	pulls     []*Pull
	checks    []check
	intercept func(http.ResponseWriter, *http.Request) bool
}

// Start serves an empty repository until the test ends.
func Start(t testing.TB, flavor Flavor) *Forge {
	t.Helper()
	root := t.TempDir()
	f := &Forge{Flavor: flavor, Token: rand.Text(), Secret: rand.Text(), t: t, caFile: filepath.Join(root, "ca.pem")}
	gitPath := "/" + Repo + ".git"
	if flavor == DataCenter {
		gitPath = "/scm" + gitPath
	}
	f.Dir = filepath.Join(root, gitPath)
	_, err := harness.Git(root, "init", "--bare", "-b", "main", f.Dir)
	require.NoError(t, err)
	git, err := exec.LookPath("git")
	require.NoError(t, err)

	mux := http.NewServeMux()
	mux.Handle(gitPath+"/", &cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1", "REMOTE_USER=bdx"},
	})
	map[Flavor]func(routes){GitHub: f.gitHub, GitLab: f.gitLab, Cloud: f.cloud, DataCenter: f.dataCenter}[flavor](routes{mux, f})
	f.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		intercept := f.intercept
		f.mu.Unlock()
		switch {
		case intercept != nil && intercept(w, r):
		case !f.admits(r, strings.HasPrefix(r.URL.Path, gitPath)):
			http.Error(w, `{"message":"Bad credentials"}`, http.StatusUnauthorized)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(f.Close)
	f.Remote = f.URL + gitPath
	require.NoError(t, os.WriteFile(f.caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.Certificate().Raw}), 0o600))
	return f
}

// admits takes the token as the host does. Anyone may fetch.
func (f *Forge) admits(r *http.Request, git bool) bool {
	if git && strings.HasSuffix(r.URL.RequestURI(), "git-upload-pack") {
		return true
	}
	if _, password, basic := r.BasicAuth(); basic {
		return password == f.Token && (git || f.Flavor == Cloud)
	}
	return r.Header.Get("Authorization") == "Bearer "+f.Token && (!git || f.Flavor == DataCenter)
}

// Env holds the settings that point bdx at the stand-in, and have it and git
// trust its certificate.
func (f *Forge) Env() []string {
	prefix := "BDX_" + strings.ToUpper(f.Flavor.Kind())
	return []string{
		prefix + "_URL=" + f.URL, prefix + "_TOKEN=" + f.Token, prefix + "_WEBHOOK_SECRET=" + f.Secret,
		"SSL_CERT_FILE=" + f.caFile, "GIT_SSL_CAINFO=" + f.caFile,
	}
}

// Adopt makes the stand-in the origin of a checkout, and takes its branch main.
func (f *Forge) Adopt(dir string) {
	f.Git("fetch", dir, "main:main")
	_, err := harness.Git(dir, "remote", "add", "origin", f.Remote)
	require.NoError(f.t, err)
}

// Git runs git in the bare repository. A failure ends the test.
func (f *Forge) Git(args ...string) string {
	out, err := harness.Git(f.Dir, args...)
	require.NoError(f.t, err)
	return out
}

// Tip returns the commit that a branch is at, or "".
func (f *Forge) Tip(branch string) string {
	tip, _ := harness.Git(f.Dir, "rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
	return tip
}

// Intercept shows each request to answer first, which reports whether it has
// dealt with it. nil removes it.
func (f *Forge) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intercept = answer
}

// Pulls returns the pull requests, in the order of their numbers.
func (f *Forge) Pulls() (all []Pull) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.pulls {
		all = append(all, *p)
	}
	return all
}
