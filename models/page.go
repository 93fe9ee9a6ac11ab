package models

import (
	"path"
	"regexp"
	"strings"
	"time"
)

// Limits on pages.
const (
	MaxPages    = 5000
	MaxPageName = 200
	MaxBullets  = 2000 // on a page; what a tool files is never refused
	MaxSynced   = 1500 // past this, a page gains no more issues from its ledger
	MaxDepth    = 12
	MaxBullet   = 4000 // characters
	maxPath     = 1024
)

// LedgerName is the author of the revisions that follow a ledger.
const LedgerName = "the ledger"

// CodePages starts the name of every page that holds a filed result.
const CodePages = "code/"

var pageNamePattern = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.-]*(/[a-z0-9_][a-z0-9_.-]*)*$`)

// Page is a named outline. Its metadata makes it a target for the code tools.
type Page struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Metadata Metadata `json:"metadata" gorm:"embedded"`
	// ProjectID is the linked project whose folder is fs.path, if there is one.
	ProjectID string `json:"project_id,omitempty" gorm:"->"`
	// Version counts the page's revisions.
	Version   int       `json:"version"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Metadata says where a page's code is.
type Metadata struct {
	FS  Folder `json:"fs,omitzero" gorm:"embedded;embeddedPrefix:fs_"`
	Git Remote `json:"git,omitzero" gorm:"embedded;embeddedPrefix:git_"`
}

// Folder is a directory on the server, or on the shell host that Host names.
type Folder struct {
	Path string `json:"path,omitempty"`
	Host string `json:"host,omitempty"`
}

// Remote is a repository, and the branch, tag or commit to start from.
type Remote struct {
	Repo string `json:"repo,omitempty"`
	Ref  string `json:"ref,omitempty"`
}

// PageRevision is one entry of a page's history.
type PageRevision struct {
	PageID   string `json:"-" gorm:"primaryKey"`
	Version  int    `json:"version" gorm:"primaryKey;autoIncrement:false"`
	Actor    string `json:"actor"`
	Action   string `json:"action"`
	BulletID string `json:"bullet_id,omitempty"`
	// Text is what the revision left, or what it deleted.
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"created_at"`
}

// Path is the page's address on the web.
func (p Page) Path() string { return "/pages/" + p.Name }

// IsPageID reports whether id has the form of a page's id.
func IsPageID(id string) bool { return isID("pg", id) }

// PageName returns a typed name as it is stored, or BadRequest.
func PageName(typed string) (string, error) {
	name := strings.Join(strings.Fields(strings.ToLower(strings.Trim(strings.TrimSpace(typed), "/"))), "-")
	if len(name) > MaxPageName || !pageNamePattern.MatchString(name) || IsPageID(name) {
		return "", Errorf(BadRequest, "a page's name has 1 to %d letters a-z, digits or . _ -, in parts divided by /, such as code/parser", MaxPageName)
	}
	return name, nil
}

// Normalize tidies the metadata, and returns BadRequest for a wrong field.
func (m *Metadata) Normalize() (err error) {
	if m.FS.Host = FoldName(m.FS.Host); m.FS.Host != "" {
		if err := CheckPlainName("fs.host", m.FS.Host); err != nil {
			return err
		}
	}
	if strings.TrimSpace(m.FS.Path) != "" || m.FS.Host != "" {
		if m.FS.Path, err = absolutePath("fs.path", m.FS.Path); err != nil {
			return err
		}
	} else {
		m.FS = Folder{}
	}
	if strings.TrimSpace(m.Git.Repo) == "" {
		m.Git = Remote{}
		return nil
	}
	repo, err := RepositoryInput{URL: m.Git.Repo, Ref: m.Git.Ref}.Repository()
	if err != nil {
		return Errorf(BadRequest, "git.repo: %v", err)
	}
	m.Git = Remote{Repo: repo.URL, Ref: repo.Ref}
	return nil
}

// String lists the fields that are set.
func (m Metadata) String() string {
	var set []string
	for _, f := range [][2]string{{"fs.path", m.FS.Path}, {"fs.host", m.FS.Host}, {"git.repo", m.Git.Repo}, {"git.ref", m.Git.Ref}} {
		if f[1] != "" {
			set = append(set, f[0]+"="+f[1])
		}
	}
	return strings.Join(set, " ")
}

func absolutePath(field, typed string) (string, error) {
	clean := path.Clean(strings.TrimSpace(typed))
	if !path.IsAbs(clean) {
		return "", Errorf(BadRequest, "%s must be an absolute path, such as /srv/shop", field)
	}
	return clean, CheckText(field, clean, 1, maxPath)
}
