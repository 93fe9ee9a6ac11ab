package models

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Repository is a remote checkout that a project is mapped to.
type Repository struct {
	URL          string `json:"url"`
	Ref          string `json:"ref"`
	AutoCreatePR bool   `json:"auto_create_pr"`
}

// RepositoryInput is a map as a user writes it.
type RepositoryInput struct {
	URL          string `json:"url"`
	Ref          string `json:"ref,omitempty"`
	AutoCreatePR *bool  `json:"auto_create_pr,omitempty"`
}

var (
	refPattern      = regexp.MustCompile(`^[A-Za-z0-9._][A-Za-z0-9._/-]{0,254}$`)
	repoPathPattern = regexp.MustCompile(`^(/[A-Za-z0-9_.~-]+){2,20}$`)
	gitHubPRPath    = regexp.MustCompile(`^/[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+/pull/[1-9][0-9]*$`)
	anyPRPath       = regexp.MustCompile(`^(/[A-Za-z0-9_.~-]+){2,}/(pull|pulls|merge_requests|pull-requests)/[1-9][0-9]*$`)
)

// Repository validates the input and fills in its defaults: ref "main", with
// pull requests on.
func (in RepositoryInput) Repository() (Repository, error) {
	u, ok := plainHTTPS(strings.TrimRight(strings.TrimSpace(in.URL), "/"))
	if !ok || !repoPathPattern.MatchString(u.Path) || strings.Contains(u.Path, "..") {
		return Repository{}, Errorf(BadRequest, "url must look like https://github.com/OWNER/REPOSITORY, without credentials, query or fragment")
	}
	ref := cmp.Or(strings.TrimSpace(in.Ref), "main")
	if !refPattern.MatchString(ref) || strings.Contains(ref, "..") {
		return Repository{}, Errorf(BadRequest, "ref must be a branch, tag or commit: letters, digits or . _ / -, without ..")
	}
	return Repository{URL: u.String(), Ref: ref, AutoCreatePR: in.AutoCreatePR == nil || *in.AutoCreatePR}, nil
}

// PullRequestURL returns raw if it is the canonical address of a pull request
// on github.com or on the host of repo, which may be nil. Otherwise it is "".
func PullRequestURL(raw string, repo *Repository) string {
	u, ok := plainHTTPS(raw)
	switch {
	case !ok:
		return ""
	case u.Host == "github.com":
		ok = gitHubPRPath.MatchString(u.Path)
	default:
		ok = repo != nil && strings.HasPrefix(repo.URL, "https://"+u.Host+"/") && anyPRPath.MatchString(u.Path)
	}
	if !ok {
		return ""
	}
	return u.String()
}

// AgentURL returns raw if it is fit to show as a link to an agent, or "".
func AgentURL(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || len(raw) > 500 || u.Scheme != "https" || u.Host == "" || u.User != nil {
		return ""
	}
	return raw
}

func plainHTTPS(raw string) (*url.URL, bool) {
	if AgentURL(raw) == "" || strings.ContainsAny(raw, "?#") {
		return nil, false
	}
	u, err := url.Parse(raw)
	if err != nil {
		return nil, false
	}
	u.Host = strings.ToLower(u.Host)
	return u, true
}

// ConfiguredMaps are the Tackle maps from configuration, which outrank the
// console's. While Err is set, every project counts as unmapped.
type ConfiguredMaps struct {
	ByProject map[string]Repository
	Err       error
}

// ParseMaps reads JSON from project id to map; readErr is the failure to get
// that JSON, if any. One bad entry makes all unusable.
func ParseMaps(raw []byte, readErr error) ConfiguredMaps {
	if readErr != nil || len(bytes.TrimSpace(raw)) == 0 {
		return ConfiguredMaps{Err: readErr}
	}
	var inputs map[string]RepositoryInput
	if err := DecodeStrict(raw, &inputs); err != nil {
		return ConfiguredMaps{Err: err}
	}
	maps := make(map[string]Repository, len(inputs))
	for project, input := range inputs {
		repo, err := input.Repository()
		if err != nil {
			return ConfiguredMaps{Err: fmt.Errorf("project %q: %w", project, err)}
		}
		maps[strings.ToLower(project)] = repo
	}
	return ConfiguredMaps{ByProject: maps}
}

// MapSource says where a Tackle map was set.
type MapSource string

// The map sources, under the names that the console API gives them.
const (
	MapFromConfig  MapSource = "env"
	MapFromConsole MapSource = "sqlite"
)

// Tackle returns the Tackle map in force for a project, or nil.
func (c ConfiguredMaps) Tackle(p Policy) (*Repository, MapSource) {
	if c.Err != nil {
		return nil, ""
	}
	if repo, ok := c.ByProject[p.ProjectID]; ok {
		return &repo, MapFromConfig
	}
	if p.TackleMap != nil {
		return p.TackleMap, MapFromConsole
	}
	return nil, ""
}

// Checkout returns the mapped repository in which a request would run, or nil
// if it needs none. A Tackle needs one unless its agent can use a linked folder.
func (c ConfiguredMaps) Checkout(p Policy, req Request, inFolder bool) (*Repository, error) {
	tackleMap, _ := c.Tackle(p)
	repo := p.FileMap
	switch req.Operation {
	case OpTackle:
		repo = tackleMap
	case OpDiscuss:
		repo = cmp.Or(tackleMap, p.FileMap)
	}
	switch {
	case repo != nil:
		return &Repository{URL: repo.URL, Ref: repo.Ref, AutoCreatePR: repo.AutoCreatePR && req.Implements()}, nil
	case req.Operation != OpTackle || inFolder:
		return nil, nil
	case c.Err != nil:
		return nil, Errorf(Conflict, "Tackle needs a repository map, and BDX_TACKLE_REPOSITORIES cannot be used until it is fixed: %v", c.Err)
	}
	return nil, Errorf(Conflict, "Tackle needs a repository map, and project %s has none. Set one in the console or with `bdx map`, then retry.", p.ProjectID)
}
