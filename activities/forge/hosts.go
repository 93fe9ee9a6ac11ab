package forge

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"bdx/config"
)

// ErrNoToken means that nothing lets bdx sign in to a host.
var ErrNoToken = errors.New("bdx has no token")

// Host is one code host. Its token goes to its own URL and API, and nowhere else.
type Host struct {
	config.CodeHost
	adapter  adapter
	gitUser  string // the name that goes with the token in git; "" sends it as a bearer token
	gh       string // the program whose sign-in will do, if any
	vault    *config.Vault
	scrubber *config.Scrubber
}

// Hosts holds the host of each kind.
type Hosts map[string]*Host

// New returns the configured hosts. It contacts none.
func New(cfg *config.Config, vault *config.Vault) Hosts {
	return newHosts(cfg, vault, http.DefaultTransport)
}

func newHosts(cfg *config.Config, vault *config.Vault, transport http.RoundTripper) Hosts {
	hosts := Hosts{}
	for _, settings := range cfg.CodeHosts() {
		h := &Host{CodeHost: settings, vault: vault, scrubber: cfg.Scrubber}
		api := newClient(h, transport)
		switch name := h.URL.Host; {
		case h.Kind == config.KindGitHub:
			api.base, h.adapter, h.gitUser, h.gh = h.URL.String()+"/api/v3", gitHub{api}, "x-access-token", cfg.GitHub.GhBin
			if name == "github.com" || strings.HasSuffix(name, ".ghe.com") {
				api.base = "https://api." + name
			}
		case h.Kind == config.KindGitLab:
			api.base, h.adapter, h.gitUser = h.URL.String()+"/api/v4", gitLab{api}, "oauth2"
		case name == "bitbucket.org":
			api.base, h.adapter, h.gitUser = "https://api.bitbucket.org/2.0", bitbucketCloud{api}, "x-token-auth"
			if api.user = cfg.Bitbucket.Email; api.user != "" {
				h.gitUser = "x-bitbucket-api-token-auth"
			}
		default:
			api.base, h.adapter = h.URL.String()+"/rest", dataCenter{api}
		}
		hosts[h.Kind] = h
	}
	return hosts
}

// Configured reports whether the user has given the host a secret.
func (h *Host) Configured() bool {
	return h.vault.Origin(h.Token) != "" || h.vault.Origin(h.WebhookSecret) != ""
}

func (h *Host) token(ctx context.Context) (string, error) {
	if !config.IsSecureURL(h.URL.String()) {
		return "", fmt.Errorf("%s.url must use https, as a token goes to it", h.Kind)
	}
	token, err := h.vault.Get(h.Token).Value()
	if err != nil || token != "" {
		return token, err
	}
	advice := "save one on the Integrations page, or set BDX_" + strings.ToUpper(h.Kind) + "_TOKEN"
	if h.gh != "" {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		out, err := exec.CommandContext(ctx, h.gh, "auth", "token", "--hostname", h.URL.Host).Output()
		if token = strings.TrimSpace(string(out)); err == nil && token != "" {
			h.scrubber.Add(token)
			return token, nil
		}
		advice += ", or run gh auth login"
	}
	return "", fmt.Errorf("%w for %s; %s", ErrNoToken, h.URL.Host, advice)
}

// GitAuthorization returns the Authorization header of a push.
func (h *Host) GitAuthorization(ctx context.Context) (string, error) {
	return h.authorization(ctx, h.gitUser)
}

func (h *Host) authorization(ctx context.Context, user string) (string, error) {
	token, err := h.token(ctx)
	if err != nil || user == "" {
		return "Bearer " + token, err
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + token))
	h.scrubber.Add(encoded)
	return "Basic " + encoded, nil
}

var (
	scpRemote = regexp.MustCompile(`^([^/:]+):([^/].*)$`)
	repoPath  = regexp.MustCompile(`^~?\w[\w.-]*(/\.?[\w-][\w.-]*)+$`)
	pullPage  = regexp.MustCompile(`^(.+?)(?:/-)?/(?:pull|merge_requests|pull-requests)/([1-9][0-9]{0,8})$`)
	// Data Center has one path for git, and two for pages.
	dataCenterPath = regexp.MustCompile(`^(?:scm/([^/]+)|projects/([^/]+)/repos|users/([^/]+)/repos)/([^/]+)$`)
)

// Locate finds the repository that a remote names, by HTTP or SSH.
func (hs Hosts) Locate(remote string) (Repository, error) {
	remote = scpRemote.ReplaceAllString(strings.TrimSpace(remote), "ssh://$1/$2")
	u, err := url.Parse(remote)
	if err != nil || u.Host == "" { // the error would quote the remote, which may hold a password
		return Repository{}, errors.New("the repository has no remote called origin on a code host; add one, or give the project a Tackle map")
	}
	for _, h := range hs {
		if path, ok := h.repositoryAt(u); ok {
			return Repository{h, path}, nil
		}
	}
	return Repository{}, fmt.Errorf("%s%s is no repository on a code host that bdx knows; set github.url, gitlab.url or bitbucket.url", u.Host, u.Path)
}

func (h *Host) repositoryAt(u *url.URL) (path string, ok bool) {
	path, ok = strings.ToLower(u.Path), strings.EqualFold(u.Hostname(), h.URL.Hostname())
	if u.Scheme != "ssh" {
		var beneath bool
		path, beneath = strings.CutPrefix(path, strings.ToLower(h.URL.Path)+"/")
		ok = ok && beneath && cmp.Or(u.Port(), "443") == cmp.Or(h.URL.Port(), "443")
	}
	path = strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	if _, isDataCenter := h.adapter.(dataCenter); isDataCenter && dataCenterPath.MatchString(path) {
		if strings.HasPrefix(path, "users/") {
			path = dataCenterPath.ReplaceAllString(path, "~$3/$4")
		} else {
			path = dataCenterPath.ReplaceAllString(path, "$1$2/$4")
		}
	}
	return path, ok && repoPath.MatchString(path) && (h.Kind == config.KindGitLab || strings.Count(path, "/") == 1)
}

// LocatePull finds the pull request that has its page at an address.
func (hs Hosts) LocatePull(page string) (r Repository, number int, ok bool) {
	parts := pullPage.FindStringSubmatch(page)
	if parts == nil {
		return r, 0, false
	}
	number, _ = strconv.Atoi(parts[2]) // nine digits at most
	r, err := hs.Locate(parts[1])
	return r, number, err == nil
}
