package models

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// placeGap is the room left between the places of neighbouring bullets.
const placeGap = 1 << 20

// EditOp is what an edit does to a bullet.
type EditOp string

// The edits.
const (
	EditInsert  EditOp = "insert"
	EditText    EditOp = "text"
	EditTick    EditOp = "tick"
	EditUntick  EditOp = "untick"
	EditIndent  EditOp = "indent"
	EditOutdent EditOp = "outdent"
	EditUp      EditOp = "up"
	EditDown    EditOp = "down"
	EditDelete  EditOp = "delete"
)

// Edit is one change to one bullet.
type Edit struct {
	Op EditOp `json:"op"`
	// Bullet is the bullet's id. An insert may choose it, which makes a repeat harmless.
	Bullet string `json:"bullet,omitempty"`
	// Version is that of the bullet as its editor saw it. Text and delete need it.
	Version int `json:"version,omitempty"`
	// Text may start with "[ ] " or "[x] " for a checkbox.
	Text string `json:"text,omitempty"`
	// After is the row that an insert follows; by default the last.
	After string `json:"after,omitempty"`
}

// Normalize tidies the edit, and returns BadRequest for a wrong field.
func (e *Edit) Normalize() error {
	if err := oneOf("op", e.Op, EditInsert, EditText, EditTick, EditUntick, EditIndent, EditOutdent, EditUp, EditDown, EditDelete); err != nil {
		return err
	}
	if e.Op == EditInsert {
		e.Bullet = cmp.Or(e.Bullet, NewID("bl"))
	}
	switch {
	case !isID("bl", e.Bullet):
		return Errorf(BadRequest, "bullet must be bl_ and 32 hex digits")
	case (e.Op == EditText || e.Op == EditDelete) && e.Version < 1:
		return Errorf(BadRequest, "%s needs the version of the bullet that you saw", e.Op)
	}
	return tidy("text", &e.Text, 0, MaxBullet)
}

// Outline is a page and its bullets, top to bottom. The first bullet has depth
// 0, and none is more than one deeper than the one before it.
type Outline struct {
	Page    Page     `json:"page"`
	Bullets []Bullet `json:"bullets"`
	// Revisions are those made since the outline was read.
	Revisions []PageRevision `json:"-"`
}

// Find returns the index of a bullet, or -1.
func (o *Outline) Find(id string) int {
	return slices.IndexFunc(o.Bullets, func(b Bullet) bool { return b.ID == id })
}

// Apply makes a normalized edit, and returns the bullet that holds its effect.
// Text that would overwrite a change its author has not seen, or whose bullet
// is gone, becomes a ConflictBullet instead.
func (o *Outline) Apply(actor string, e Edit) (Bullet, error) {
	i := o.Find(e.Bullet)
	switch {
	case e.Op == EditInsert && i >= 0:
		return o.Bullets[i], nil
	case e.Op == EditInsert:
		return o.insertAfter(actor, e.After, typed(Bullet{ID: e.Bullet, Kind: TextBullet}, e.Text))
	case e.Op == EditText:
		return o.write(actor, i, e)
	case i < 0:
		return Bullet{}, Errorf(NotFound, "the page has no bullet %s", e.Bullet)
	case e.Op == EditTick || e.Op == EditUntick:
		return o.tick(actor, i, e.Op)
	case e.Op == EditDelete:
		return o.remove(actor, i, e.Version)
	}
	b := o.Bullets[i]
	if o.move(i, e.Op) {
		o.Record(actor, string(e.Op), b)
	}
	return o.Bullets[o.Find(b.ID)], nil
}

// Add files a bullet as the last child of another, or at the end of the page
// if that is not on it. An issue that the page has already keeps its bullet.
func (o *Outline) Add(actor, under string, b Bullet) Bullet {
	if i := slices.IndexFunc(o.Bullets, func(had Bullet) bool { return had.Props.Code == b.Props.Code }); i >= 0 && b.Kind == IssueBullet {
		return o.Bullets[i]
	}
	at := len(o.Bullets)
	if i := o.Find(under); i >= 0 {
		at, b.Depth = o.end(i), min(o.Bullets[i].Depth+1, MaxDepth-1)
	}
	return o.insert(actor, at, b)
}

// Replace makes b the next version of the bullet at i, if it differs.
func (o *Outline) Replace(actor, action string, i int, b Bullet) Bullet {
	if b != o.Bullets[i] {
		b.Version++
		o.Bullets[i] = b
		o.Record(actor, action, b)
	}
	return b
}

// Record gives the page its next version.
func (o *Outline) Record(actor, action string, b Bullet) {
	o.Page.Version++
	o.Revisions = append(o.Revisions, PageRevision{
		PageID: o.Page.ID, Version: o.Page.Version, Actor: actor, Action: action, BulletID: b.ID,
		Text: strings.TrimSpace(b.String() + "\n" + b.Props.Detail),
	})
}

var boxMarker = regexp.MustCompile(`^\[([ xX]?)\](\s+|$)`)

// typed returns b with the text that someone typed, and the checkbox it starts with.
func typed(b Bullet, text string) Bullet {
	b.Box, b.Text = NoBox, text
	if marker := boxMarker.FindStringSubmatch(text); marker != nil {
		b.Box, b.Text = Unticked, text[len(marker[0]):]
		if strings.EqualFold(marker[1], "x") {
			b.Box = Ticked
		}
	}
	return b
}

func (o *Outline) write(actor string, i int, e Edit) (Bullet, error) {
	lost := typed(Bullet{Kind: ConflictBullet}, e.Text)
	if i < 0 {
		return o.keep(actor, "", lost)
	}
	old := o.Bullets[i]
	switch {
	case !old.Editable():
		return old, Errorf(Conflict, "bdx writes the text of %s bullets", old.Kind)
	case old.Version == e.Version:
		old.Kind = TextBullet
		return o.Replace(actor, string(e.Op), i, typed(old, e.Text)), nil
	case typed(old, e.Text) == old: // a repeat, or the same change
		return old, nil
	}
	return o.keep(actor, old.ID, lost)
}

// keep adds the losing side of a conflict, once.
func (o *Outline) keep(actor, after string, lost Bullet) (Bullet, error) {
	for _, b := range o.Bullets {
		if b.Kind == ConflictBullet && b.String() == lost.String() {
			return b, nil
		}
	}
	return o.insertAfter(actor, after, lost)
}

func (o *Outline) tick(actor string, i int, op EditOp) (Bullet, error) {
	b, want := o.Bullets[i], Unticked
	if op == EditTick {
		want = Ticked
	}
	switch {
	case b.Box == want:
		return b, nil
	case b.Kind == IssueBullet && want == Unticked:
		return b, Errorf(Conflict, "the ledger decides: reopen %s there, and this box follows", b.Props.Code.ID)
	case b.Kind == IssueBullet:
		b.ClosingFor, b.Props.Detail = actor, ""
	case !b.Editable():
		return b, Errorf(Conflict, "%s bullets have no checkbox", b.Kind)
	}
	b.Box = want
	return o.Replace(actor, string(op), i, b), nil
}

// remove deletes one bullet. Its children stay, and take its place.
func (o *Outline) remove(actor string, i, version int) (Bullet, error) {
	b := o.Bullets[i]
	switch {
	case b.Version != version:
		return b, Errorf(Conflict, "the bullet has changed since you saw it, so it was not deleted")
	case b.ClosingFor != "":
		return b, Errorf(Conflict, "%s is being closed; delete its bullet afterwards", b.Props.Code.ID)
	}
	o.shift(i+1, o.end(i), -1)
	o.Bullets = slices.Delete(o.Bullets, i, i+1)
	o.Record(actor, string(EditDelete), b)
	return b, nil
}
