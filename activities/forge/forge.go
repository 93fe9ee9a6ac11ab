// Package forge opens and reads pull requests on GitHub, GitLab and Bitbucket.
// Each adapter only translates; what they share is in Repository.
package forge

import (
	"context"
	"strings"

	"bdx/models"
)

// Pull is a pull request as its host has it.
type Pull struct {
	Number int
	State  models.PRState
	RepoID string // of the repository that it asks to change
	Branch string
	Head   string // its last commit, which Bitbucket Cloud abbreviates
	Fork   bool   // Branch is in another repository

	tested string // the commit of GitLab's latest pipeline
}

// At reports whether its last commit is the given one.
func (p Pull) At(commit string) bool { return p.Head != "" && strings.HasPrefix(commit, p.Head) }

// Draft is a pull request to open.
type Draft struct {
	Title, Body  string
	Branch, Base string
	Commit       string // the tip of Branch
}

// comment is feedback whose author has yet to be checked.
type comment struct {
	models.Feedback
	author string // as canWrite takes it
}

// adapter speaks one host's API. A repo is a path such as "owner/name".
type adapter interface {
	// pulls lists the newest pull requests from a branch of that name, in any state.
	pulls(ctx context.Context, repo, branch string) ([]Pull, error)
	create(ctx context.Context, repo string, d Draft) (Pull, error)
	pull(ctx context.Context, repo string, number int) (Pull, error)
	failedChecks(ctx context.Context, repo string, p Pull) ([]models.Feedback, error)
	comments(ctx context.Context, repo string, number int) ([]comment, error)
	canWrite(ctx context.Context, repo, author string) (bool, error)
	// pagePath and gitPath are relative to the host's URL.
	pagePath(repo string, number int) string
	gitPath(repo string) string
}

// Repository is one repository of a host.
type Repository struct {
	*Host
	Path string
}

// PageURL returns the address of a pull request's page.
func (r Repository) PageURL(number int) string {
	return r.URL.String() + r.adapter.pagePath(r.Path, number)
}

// GitURL returns the address to push to.
func (r Repository) GitURL() string { return r.URL.String() + r.adapter.gitPath(r.Path) }

// Pull reads a pull request.
func (r Repository) Pull(ctx context.Context, number int) (Pull, error) {
	return r.adapter.pull(ctx, r.Path, number)
}

// Open opens a pull request, unless the branch has an open one, or one that
// ended on this very commit. So it is safe to repeat.
func (r Repository) Open(ctx context.Context, d Draft) (Pull, error) {
	existing, err := r.adapter.pulls(ctx, r.Path, d.Branch)
	if err != nil {
		return Pull{}, err
	}
	var ended Pull
	for _, p := range existing {
		switch {
		case p.Fork || p.Branch != d.Branch:
		case p.State == models.PROpen:
			return p, nil
		case p.At(d.Commit):
			ended = p
		}
	}
	if ended.Number != 0 {
		return ended, nil
	}
	return r.adapter.create(ctx, r.Path, d)
}

// Feedback returns the failed checks of a pull request's head commit, and the
// comments of those who may write to the repository.
func (r Repository) Feedback(ctx context.Context, p Pull) ([]models.Feedback, error) {
	all, err := r.adapter.failedChecks(ctx, r.Path, p)
	if err != nil {
		return nil, err
	}
	for i := range all {
		all[i].Kind, all[i].ID = models.FailedCheck, "check:"+p.Head+":"+all[i].From
	}
	comments, err := r.adapter.comments(ctx, r.Path, p.Number)
	if err != nil {
		return nil, err
	}
	trusted := map[string]bool{}
	for _, c := range comments {
		if strings.TrimSpace(c.Text) == "" || c.author == "" {
			continue
		}
		if _, known := trusted[c.author]; !known {
			if trusted[c.author], err = r.adapter.canWrite(ctx, r.Path, c.author); err != nil && !notFound(err) {
				return nil, err
			}
		}
		if trusted[c.author] {
			c.Kind, c.URL = models.ReviewComment, r.PageURL(p.Number)
			all = append(all, c.Feedback)
		}
	}
	for i := range all {
		f, clean := &all[i], r.scrubber.Clean
		f.ID, f.From, f.Path = clean(f.ID, 300), clean(f.From, 200), clean(f.Path, 500)
		f.Text, f.URL = clean(f.Text, models.MaxFeedback), models.AgentURL(r.scrubber.Redact(f.URL))
	}
	return all, nil
}

func each[T any](found []T, convert func(T) Pull) (pulls []Pull) {
	for _, p := range found {
		pulls = append(pulls, convert(p))
	}
	return pulls
}
