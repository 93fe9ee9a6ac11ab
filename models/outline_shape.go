package models

import (
	"cmp"
	"slices"
)

// insertAfter puts b on the row after another, as its first child if it has
// children. Without such a row, b goes to the end of the page.
func (o *Outline) insertAfter(actor, after string, b Bullet) (Bullet, error) {
	if len(o.Bullets) >= MaxBullets {
		return b, Errorf(BadRequest, "the page has reached its limit of %d bullets; delete some, or start another page", MaxBullets)
	}
	at := len(o.Bullets)
	if i := o.Find(after); i >= 0 {
		at, b.Depth = i+1, o.Bullets[i].Depth
		if o.end(i) > at {
			b.Depth++
		}
	}
	return o.insert(actor, at, b), nil
}

func (o *Outline) insert(actor string, at int, b Bullet) Bullet {
	b.ID, b.PageID, b.Version = cmp.Or(b.ID, NewID("bl")), o.Page.ID, 1
	o.Bullets = slices.Insert(o.Bullets, at, b)
	o.place(at, at+1)
	o.Record(actor, string(EditInsert), b)
	return o.Bullets[at]
}

// move takes a bullet and its children one step, and reports whether they could go.
func (o *Outline) move(i int, op EditOp) bool {
	depth, end := o.Bullets[i].Depth, o.end(i)
	previous := i - 1 // the sibling before, or else the parent
	for previous >= 0 && o.Bullets[previous].Depth > depth {
		previous--
	}
	hasSibling := func(at int) bool { return at >= 0 && at < len(o.Bullets) && o.Bullets[at].Depth == depth }
	atLimit := func(b Bullet) bool { return b.Depth == MaxDepth-1 }
	switch {
	case op == EditIndent && hasSibling(previous) && !slices.ContainsFunc(o.Bullets[i:end], atLimit):
		o.shift(i, end, 1)
	case op == EditOutdent && depth > 0:
		o.shift(i, end, -1) // the siblings after it become its children, so that no row moves
	case op == EditUp && hasSibling(previous):
		o.swap(previous, i, end)
	case op == EditDown && hasSibling(end):
		o.swap(i, end, o.end(end))
	default:
		return false
	}
	return true
}

// end returns the index just past a bullet's last descendant.
func (o *Outline) end(i int) int {
	end := i + 1
	for end < len(o.Bullets) && o.Bullets[end].Depth > o.Bullets[i].Depth {
		end++
	}
	return end
}

func (o *Outline) shift(from, to, by int) {
	for i := from; i < to; i++ {
		o.Bullets[i].Depth += by
	}
}

// swap exchanges the rows from:middle with middle:to.
func (o *Outline) swap(from, middle, to int) {
	copy(o.Bullets[from:to], slices.Concat(o.Bullets[middle:to], o.Bullets[from:middle]))
	o.place(from, to)
}

// place spreads the rows from:to between their neighbours. Only when there is
// no room do the page's other rows get new places too.
func (o *Outline) place(from, to int) {
	low, step := int64(0), int64(placeGap)
	if from > 0 {
		low = o.Bullets[from-1].Place
	}
	if to < len(o.Bullets) {
		step = (o.Bullets[to].Place - low) / int64(to-from+1)
	}
	if step == 0 {
		o.place(0, len(o.Bullets))
		return
	}
	for i := from; i < to; i++ {
		low += step
		o.Bullets[i].Place = low
	}
}
