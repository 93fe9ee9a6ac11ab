package fakeforge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf16"

	"bdx/models"
)

// The ids of the repository, and of a fork of it.
const repoID, forkID = 1001, 2002

// Pull is a pull request.
type Pull struct {
	Number       int
	Title, Body  string
	Branch, Base string
	State        models.PRState
	Fork         bool

	head     string // set once it no longer follows its branch
	comments []comment
}

type comment struct {
	author, text string
	reply        bool // to the comment before it
	resolved     bool // its whole thread is
}

type check struct {
	commit, name string
	passed       bool
}

func (p *Pull) sourceID() int {
	if p.Fork {
		return forkID
	}
	return repoID
}

func (f *Forge) head(p *Pull) string { return cmp.Or(p.head, f.Tip(p.Branch)) }

// limits are each host's longest title and body.
var limits = map[Flavor][2]int{GitHub: {256, 65_536}, GitLab: {255, 1_048_576}, Cloud: {255, 32_768}, DataCenter: {255, 32_768}}

// open refuses what the hosts refuse. The caller holds f.mu.
func (f *Forge) open(p Pull) (*Pull, error) {
	length := func(text string) int { return len(utf16.Encode([]rune(text))) }
	switch limit := limits[f.Flavor]; {
	case p.Title == "" || length(p.Title) > limit[0] || length(p.Body) > limit[1]:
		return nil, errors.New("the title is missing, or it or the body is too long")
	case f.Tip(p.Base) == "" || !p.Fork && f.Tip(p.Branch) == "":
		return nil, errors.New("no such branch")
	case !p.Fork && f.Tip(p.Branch) == f.Tip(p.Base):
		return nil, fmt.Errorf("no commits between %s and %s", p.Base, p.Branch)
	}
	for _, other := range f.pulls {
		if other.State == models.PROpen && other.Branch == p.Branch && other.Fork == p.Fork {
			return nil, errors.New("a pull request already exists")
		}
	}
	p.Number, p.State = len(f.pulls)+1, models.PROpen
	f.pulls = append(f.pulls, &p)
	return &p, nil
}

// Open opens a pull request into main as someone else would, perhaps from a
// fork, and returns its number.
func (f *Forge) Open(branch string, fork bool) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	p, err := f.open(Pull{Title: "By hand", Branch: branch, Base: "main", Fork: fork})
	if err != nil {
		f.t.Fatal(err)
	}
	return p.Number
}

// Page returns the address of a pull request's page.
func (f *Forge) Page(number int) string {
	path := map[Flavor]string{
		GitHub: Repo + "/pull", GitLab: Repo + "/-/merge_requests", Cloud: Repo + "/pull-requests", DataCenter: "projects/ACME/repos/shop/pull-requests",
	}[f.Flavor]
	return fmt.Sprintf("%s/%s/%d", f.URL, path, number)
}

// Merge merges a pull request: its base moves to its head. It sends no webhook.
func (f *Forge) Merge(number int) {
	if p := f.end(number, models.PRMerged); !p.Fork {
		f.Git("update-ref", "refs/heads/"+p.Base, p.head)
	}
}

// Decline closes a pull request unmerged. It sends no webhook.
func (f *Forge) Decline(number int) { f.end(number, models.PRClosed) }

func (f *Forge) end(number int, state models.PRState) Pull {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.pulls[number-1]
	p.State, p.head = state, f.head(p)
	return *p
}

// Comment adds a comment on line 1 of file-1.txt.
func (f *Forge) Comment(number int, author, text string) {
	f.add(number, comment{author: author, text: text})
}

// Reply answers the last comment.
func (f *Forge) Reply(number int, author, text string) {
	f.add(number, comment{author: author, text: text, reply: true})
}

func (f *Forge) add(number int, c comment) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.pulls[number-1]
	p.comments = append(p.comments, c)
}

// Resolve resolves the last thread.
func (f *Forge) Resolve(number int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	comments := f.pulls[number-1].comments
	for i, c := range slices.Backward(comments) {
		if comments[i].resolved = true; !c.reply {
			return
		}
	}
}

// Check records the result of a check on a commit.
func (f *Forge) Check(commit, name string, passed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.checks = append(f.checks, check{commit, name, passed})
}
