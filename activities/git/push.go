package git

import (
	"context"
	"fmt"
	"strings"
)

// Outbox is the repository where a mission's work arrived, as a place to push from.
type Outbox struct {
	repo repository
	// Origin is the address of the remote called origin, or "". It may hold a password.
	Origin string
	// Base is the branch that the mission started from, or "" if none is known.
	Base string
}

// Remote is a repository to push to, over HTTP.
type Remote struct {
	URL           string
	Authorization string // the header's value
}

// Outbox returns the outbox of a mission that has had a clone.
func (cs *Checkouts) Outbox(ctx context.Context, missionID string) (Outbox, error) {
	rec, err := cs.recordOf(missionID)
	if err != nil {
		return Outbox{}, fmt.Errorf("find the mission's repository: %w", err)
	}
	origin, err := rec.Repo.origin(ctx)
	return Outbox{repo: rec.Repo, Origin: origin, Base: rec.Base.Branch}, err
}

func (r repository) origin(ctx context.Context) (string, error) {
	origin, err := r.git(ctx, "config", "--default=", "--get", "remote.origin.url")
	if err == nil && origin != "" { // with the user's abbreviations spelt out
		return r.git(ctx, "remote", "get-url", "origin")
	}
	return origin, err
}

// Tip returns the commit that a remote's branch is at, or "".
func (o Outbox) Tip(ctx context.Context, to Remote, branch string) (string, error) {
	out, err := o.remoteCommand(ctx, to, "ls-remote", "--", to.URL, heads+branch).output()
	for _, line := range entries(out, '\n') {
		if commit, ref, _ := strings.Cut(line, "\t"); ref == heads+branch && objectID.MatchString(commit) {
			return commit, nil
		}
	}
	return "", err
}

// DefaultBranch returns the branch that a remote's HEAD names, or "".
func (o Outbox) DefaultBranch(ctx context.Context, to Remote) (string, error) {
	out, err := o.remoteCommand(ctx, to, "ls-remote", "--symref", "--", to.URL, "HEAD").output()
	first, _, _ := strings.Cut(out, "\t")
	if branch, ok := strings.CutPrefix(first, "ref: "+heads); ok {
		return branch, nil
	}
	return "", err
}

// Includes reports whether other is commit or one of its ancestors.
func (o Outbox) Includes(ctx context.Context, commit, other string) (bool, error) {
	if !o.repo.has(ctx, other) {
		return false, ctx.Err()
	}
	return o.repo.contains(ctx, commit, other)
}

// Push puts a remote's branch at commit, provided that it is still at expected;
// "" is nowhere. It pushes nothing else.
func (o Outbox) Push(ctx context.Context, to Remote, branch, commit, expected string) error {
	return o.remoteCommand(ctx, to, "push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		"--force-with-lease="+heads+branch+":"+expected, "--", to.URL, commit+":"+heads+branch).run()
}

// remoteCommand passes the credential in the environment, and ties it to the
// remote's URL, so that neither a redirect nor the user's url.insteadOf can
// take it elsewhere. No credential helper is asked, or told.
func (o Outbox) remoteCommand(ctx context.Context, to Remote, args ...string) command {
	section := "http." + to.URL
	c := gitCommand(ctx, []string{
		"--git-dir=" + o.repo.GitDir, "-c", "credential.helper=", "-c", section + ".followRedirects=false",
		"-c", section + ".extraHeader=", "--config-env=" + section + ".extraHeader=PUSH_HEADER",
	}, args)
	c.Dir = o.repo.GitDir
	c.Env = append(hostEnvironment(), "PUSH_HEADER=Authorization: "+to.Authorization, "GIT_ASKPASS=", "GIT_TRACE_REDACT=1", "GIT_TRACE2_ENV_VARS=", "GIT_TRACE2_CONFIG_PARAMS=")
	return c
}
