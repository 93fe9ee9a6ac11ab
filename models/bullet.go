package models

import "fmt"

// CloseTickedWorkflow closes the issue of the bullet whose id is its own.
const CloseTickedWorkflow = "CloseTicked"

// BulletKind is what a bullet holds.
type BulletKind string

// The kinds of bullet. People write the first, and bdx the rest.
const (
	TextBullet     BulletKind = "text"
	ConflictBullet BulletKind = "conflict" // text that lost a race with another edit
	IssueBullet    BulletKind = "issue"
	TerminalBullet BulletKind = "terminal"
	OutputBullet   BulletKind = "output"
	CardBullet     BulletKind = "card"
)

// Bullet is one row of a page. Its children are the deeper rows that follow it.
type Bullet struct {
	ID     string     `json:"id"`
	PageID string     `json:"-"`
	Place  int64      `json:"-"` // orders a page's bullets, with gaps for more
	Depth  int        `json:"depth"`
	Kind   BulletKind `json:"kind"`
	Text   string     `json:"text"`
	Box    Box        `json:"box,omitempty"`
	Props  Props      `json:"props,omitzero" gorm:"embedded"`
	// ClosingFor names who ticked an issue, until the ledger has answered.
	ClosingFor string `json:"closing_for,omitempty"`
	// Version counts changes to the text and the box.
	Version int `json:"version"`
}

// Box is a bullet's checkbox.
type Box string

// The states of a checkbox.
const (
	NoBox    Box = ""
	Unticked Box = "unticked"
	Ticked   Box = "ticked"
)

// BoxOf returns the box that stands for an issue's status.
func BoxOf(status string) Box {
	if status == IssueClosed {
		return Ticked
	}
	return Unticked
}

// Props are what a bullet refers to.
type Props struct {
	Code       IssueLink `json:"code,omitzero" gorm:"embedded"`
	TerminalID string    `json:"terminal_id,omitempty"`
	MissionID  string    `json:"mission_id,omitempty"`
	CallID     string    `json:"call_id,omitempty"`
	// URL is an https address, or the path of one of bdx's own pages.
	URL string `json:"url,omitempty"`
	// Detail is text to show as it is, such as the tail of a scrollback.
	Detail string `json:"detail,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// IssueLink names an issue and the folder of its ledger, which stays the same
// when the page's fs.path changes.
type IssueLink struct {
	ID   string `json:"bd" gorm:"column:issue_id"`
	Dir  string `json:"-" gorm:"column:issue_dir"`
	Host string `json:"-" gorm:"column:issue_host"`
}

// Folder is where the ledger is.
func (l IssueLink) Folder() Folder { return Folder{Path: l.Dir, Host: l.Host} }

// NewIssueBullet returns the bullet of an issue in a folder's ledger.
func NewIssueBullet(in Folder, issue Issue) Bullet {
	return Bullet{
		Kind: IssueBullet, Text: fmt.Sprintf("%.*s", MaxBullet, issue.ID+" - "+issue.Title), Box: BoxOf(issue.Status),
		Props: Props{Code: IssueLink{ID: issue.ID, Dir: in.Path, Host: in.Host}},
	}
}

// Editable reports whether people may change the bullet's text.
func (b Bullet) Editable() bool { return b.Kind == TextBullet || b.Kind == ConflictBullet }

// String returns the text, after the checkbox if there is one.
func (b Bullet) String() string {
	return map[Box]string{Unticked: "[ ] ", Ticked: "[x] "}[b.Box] + b.Text
}
