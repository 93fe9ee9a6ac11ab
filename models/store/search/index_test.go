package search

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func anyGroup(string) bool { return true }

func TestTextMatchesTheStartOfWords(t *testing.T) {
	var x Index
	x.Put([]Doc{
		{ID: "a", Text: "app-7k2.1 Fix OAuth sign-in"},
		{ID: "b", Text: "Überprüfung der Anmeldung, 100%"},
		{ID: "c", Text: "修复login登录页面"},
	})
	for text, want := range map[string][]string{
		"":           {"a", "b", "c"},
		"  oauth  ":  {"a"},
		"SIGN fix":   {"a"},
		"APP-7k2":    {"a"},
		"über":       {"b"},
		"登录":         {"c"},
		"log":        {"c"},
		"auth":       nil,
		"fix anmeld": nil,
		"%":          nil,
	} {
		require.Equal(t, want, x.Find(Query{Group: anyGroup, Text: text, Limit: 9}).IDs, "%q", text)
	}
}

func TestIndexAgreesWithAPlainScan(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	word := func() string { return pick("a", "b", "c") + pick("", "a", "b") + pick("", "x", "y", "z") }
	var x Index
	docs := map[string]Doc{}
	for range 300 {
		var batch []Doc
		for _, n := range rng.Perm(90)[:rng.IntN(8)] {
			doc := Doc{fmt.Sprint(n), pick("open", "closed"), rng.IntN(3), rng.Int64N(4), []string{pick("p", "q", "r")}, word() + " " + word()}
			batch, docs[doc.ID] = append(batch, doc), doc
		}
		x.Put(batch)
		if rng.IntN(3) == 0 {
			delete(docs, fmt.Sprint(rng.IntN(90)))
			x.Retain(slices.Collect(maps.Keys(docs)))
		}

		group, tags := pick("open", "closed"), []string{pick("p", "q"), pick("r", "s")}
		q := Query{func(g string) bool { return g == group }, [][]string{tags}, word(), rng.IntN(3), 4}
		var want Page
		for _, doc := range slices.SortedFunc(maps.Values(docs), func(a, b Doc) int {
			return cmp.Or(a.Priority-b.Priority, int(b.Updated-a.Updated), cmp.Compare(a.ID, b.ID))
		}) {
			if doc.Group == group && slices.Contains(tags, doc.Tags[0]) && strings.Contains(" "+doc.Text, " "+q.Text) {
				if want.Total++; want.Total > q.Offset && len(want.IDs) < q.Limit {
					want.IDs = append(want.IDs, doc.ID)
				}
			}
		}
		require.Equal(t, want, x.Find(q))
		q.Group = anyGroup
		if page := x.FindByGroup(q)[group]; page != nil || want.Total > 0 {
			require.Equal(t, &want, page)
		}
	}
}
