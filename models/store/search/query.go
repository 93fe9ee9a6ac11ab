package search

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Query selects the docs that meet all of its conditions.
type Query struct {
	Group  func(name string) bool // the groups wanted
	Tags   [][]string             // a doc needs one tag from each list
	Text   string                 // each word must start a word of the doc
	Offset int
	Limit  int
}

// Page is a stretch of matching ids, and how many match in all.
type Page struct {
	IDs   []string
	Total int
}

// Find returns one page across the wanted groups.
func (x *Index) Find(q Query) Page {
	var all Page
	x.scan(q, func(string) *Page { return &all })
	return all
}

// FindByGroup returns a page for each wanted group that has ever had a doc.
func (x *Index) FindByGroup(q Query) map[string]*Page {
	pages := map[string]*Page{}
	x.scan(q, func(group string) *Page {
		pages[group] = &Page{}
		return pages[group]
	})
	return pages
}

func (x *Index) scan(q Query, pageOf func(group string) *Page) {
	pages := make([]*Page, len(x.groups))
	for i, group := range x.groups {
		if q.Group(group) {
			pages[i] = pageOf(group)
		}
	}
	matches := x.match(q)
	for _, r := range x.order {
		page := pages[r.group]
		if page == nil || !matches.has(r.slot) {
			continue
		}
		if len(page.IDs) < q.Limit && page.Total >= q.Offset {
			page.IDs = append(page.IDs, x.entries[r.slot].id)
		}
		page.Total++
	}
}

// match returns the slots that meet a query's tags and text.
func (x *Index) match(q Query) set {
	all, some := x.newSet(), x.newSet()
	prefixes := slices.Compact(slices.Sorted(words(q.Text)))
	if len(prefixes) == 0 && strings.TrimSpace(q.Text) != "" {
		return all // punctuation alone finds nothing
	}
	for i := range all {
		all[i] = ^uint64(0)
	}
	narrow := func() {
		for i := range all {
			all[i], some[i] = all[i]&some[i], 0
		}
	}
	for _, tags := range q.Tags {
		for _, tag := range tags {
			if list := x.postings[tagMark+tag]; list != nil {
				some.add(*list...)
			}
		}
		narrow()
	}
	for _, prefix := range prefixes {
		first := sort.Search(len(x.words), func(i int) bool { return x.words[i].word >= prefix })
		for _, t := range x.words[first:] {
			if !strings.HasPrefix(t.word, prefix) {
				break
			}
			some.add(*t.slots...)
		}
		narrow()
	}
	return all
}

// words yields the lower-cased runs of letters and digits in text. In scripts
// written without spaces, each character is a word.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }
		for run := range strings.FieldsFuncSeq(strings.ToLower(text), separates) {
			for run != "" {
				end := strings.IndexFunc(run, unspaced)
				if end < 0 {
					end = len(run)
				} else if end == 0 {
					_, end = utf8.DecodeRuneInString(run)
				}
				if !yield(run[:end]) {
					return
				}
				run = run[end:]
			}
		}
	}
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// set is a bit set of slots.
type set []uint64

func (x *Index) newSet() set { return make(set, len(x.entries)/64+1) }

func (s set) has(slot int32) bool { return s[slot>>6]&(1<<(slot&63)) != 0 }

func (s set) add(slots ...int32) {
	for _, slot := range slots {
		s[slot>>6] |= 1 << (slot & 63)
	}
}
