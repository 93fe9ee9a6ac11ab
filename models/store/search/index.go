// Package search is an in-memory index that filters, counts and pages a
// project's issues in one pass over a few compact arrays. SQL would have to
// visit every matching row to count it, which is too slow for a live board.
package search

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Doc is what the index needs to know of an issue.
type Doc struct {
	ID       string
	Group    string // results are counted and paged by group
	Priority int
	Updated  int64
	Tags     []string // matched exactly
	Text     string   // matched by the start of any word, in any case
}

// Index holds docs in order of priority, then latest update, then id.
// The zero value is empty. Reads may run together, but not during a change.
type Index struct {
	// A doc takes a new slot whenever it changes, so posting lists only grow;
	// a slot that is no longer in order is never read.
	entries []entry
	slots   map[string]int32
	order   []ranked

	groups   []string
	postings map[string]*[]int32 // the slots that have a word or a tag
	words    []term              // sorted, so that a prefix is a range
}

type entry struct {
	id       string
	priority int
	updated  int64
}

type ranked struct{ slot, group int32 }

type term struct {
	word  string
	slots *[]int32
}

// tagMark keeps tags apart from words, which never contain it.
const tagMark = "#"

// Worn reports that replaced docs take more room than live ones, so that the
// index is better built anew.
func (x *Index) Worn() bool { return len(x.entries) > 2*len(x.slots)+1000 }

// Put adds docs, which must have distinct ids, replacing earlier ones.
func (x *Index) Put(docs []Doc) {
	if x.slots == nil {
		x.slots, x.postings = map[string]int32{}, map[string]*[]int32{}
	}
	var added []ranked
	var newWords []term
	var replaced []int32
	for _, doc := range docs {
		if old, ok := x.slots[doc.ID]; ok {
			replaced = append(replaced, old)
		}
		slot := int32(len(x.entries)) //nolint:gosec // memory runs out long before slots do
		x.slots[doc.ID] = slot
		x.entries = append(x.entries, entry{doc.ID, doc.Priority, doc.Updated})
		added = append(added, ranked{slot, x.group(doc.Group)})
		for _, tag := range doc.Tags {
			x.post(tagMark+tag, slot)
		}
		for word := range words(doc.Text) {
			if t, isNew := x.post(word, slot); isNew {
				newWords = append(newWords, t)
			}
		}
	}
	x.drop(replaced)
	x.order = merge(x.order, added, func(a, b ranked) int {
		p, q := &x.entries[a.slot], &x.entries[b.slot]
		return cmp.Or(cmp.Compare(p.priority, q.priority), cmp.Compare(q.updated, p.updated), strings.Compare(p.id, q.id))
	})
	x.words = merge(x.words, newWords, func(a, b term) int { return strings.Compare(a.word, b.word) })
}

// Retain removes every doc whose id is not among ids.
func (x *Index) Retain(ids []string) {
	kept := x.newSet()
	for _, id := range ids {
		if slot, ok := x.slots[id]; ok {
			kept.add(slot)
		}
	}
	var removed []int32
	for id, slot := range x.slots {
		if !kept.has(slot) {
			removed = append(removed, slot)
			delete(x.slots, id)
		}
	}
	x.drop(removed)
}

func (x *Index) drop(slots []int32) {
	if len(slots) > 0 {
		gone := x.newSet()
		gone.add(slots...)
		x.order = slices.DeleteFunc(x.order, func(r ranked) bool { return gone.has(r.slot) })
	}
}

func (x *Index) group(name string) int32 {
	i := slices.Index(x.groups, name)
	if i < 0 {
		i, x.groups = len(x.groups), append(x.groups, name)
	}
	return int32(i) //nolint:gosec // no more groups than slots
}

func (x *Index) post(key string, slot int32) (t term, isNew bool) {
	list, ok := x.postings[key]
	if !ok {
		key = strings.Clone(key) // or it would keep the doc's whole text alive
		list = &[]int32{slot}
		x.postings[key] = list
	} else if (*list)[len(*list)-1] != slot {
		*list = append(*list, slot)
	}
	return term{key, list}, !ok
}

// merge inserts extra into a sorted slice, moving each element at most once.
func merge[T any](sorted, extra []T, compare func(a, b T) int) []T {
	slices.SortFunc(extra, compare)
	end := len(sorted)
	sorted = append(sorted, extra...)
	for i, item := range slices.Backward(extra) {
		at := sort.Search(end, func(j int) bool { return compare(sorted[j], item) > 0 })
		copy(sorted[at+i+1:], sorted[at:end])
		sorted[at+i], end = item, at
	}
	return sorted
}
