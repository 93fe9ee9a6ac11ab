package models_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

var editOps = []models.EditOp{
	models.EditInsert, models.EditInsert, models.EditInsert, models.EditText, models.EditText, models.EditTick, models.EditUntick,
	models.EditIndent, models.EditIndent, models.EditIndent, models.EditOutdent, models.EditUp, models.EditDown, models.EditDelete,
}

// Editors work from copies of any age. Whatever they do, the outline stays well
// formed, and a text goes only at the hands of someone who has seen it.
func TestRandomEditsLoseNothing(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		o := &models.Outline{}
		seen := []models.Bullet{o.Add("ada", "", models.Bullet{Kind: models.TextBullet, Text: "first"})}
		want := map[string]bool{"first": true}
		for step := range 300 {
			copied := seen[len(seen)-1-random.IntN(min(len(seen), 12))]
			e := models.Edit{Op: editOps[random.IntN(len(editOps))], Bullet: copied.ID, Version: copied.Version, Text: fmt.Sprint("text ", step)}
			if e.Op == models.EditInsert {
				e.Bullet, e.After = "", copied.ID
			}
			at := fmt.Sprintf("seed %d, step %d: %+v", seed, step, e)
			i := o.Find(copied.ID)
			current := i >= 0 && o.Bullets[i].Version == copied.Version
			require.NoError(t, e.Normalize(), at)
			b, err := o.Apply("ada", e)
			if err == nil {
				seen = append(seen, b)
			}

			if current && (e.Op == models.EditText || e.Op == models.EditDelete) {
				delete(want, copied.Text)
			}
			if e.Op == models.EditInsert || e.Op == models.EditText {
				want[e.Text] = true
				require.Equal(t, e.Op == models.EditText && !current, b.Kind == models.ConflictBullet, at)
				version := o.Page.Version
				_, err := o.Apply("ada", e)
				require.NoError(t, err, at)
				require.Equal(t, version, o.Page.Version, "a repeat changed the page at %s", at)
			}
			require.Equal(t, slices.Sorted(maps.Keys(want)), wellFormedTexts(t, o, at), at)
			require.Len(t, o.Revisions, o.Page.Version, at)
		}
	}
}

func wellFormedTexts(t *testing.T, o *models.Outline, at string) (texts []string) {
	above := models.Bullet{Depth: -1}
	for _, b := range o.Bullets {
		if b.Depth < 0 || b.Depth > above.Depth+1 || b.Depth >= models.MaxDepth || b.Place <= above.Place {
			t.Fatalf("%s: %+v follows %+v", at, b, above)
		}
		texts, above = append(texts, b.Text), b
	}
	slices.Sort(texts)
	return texts
}

func TestAnOutlineKeepsToItsLimits(t *testing.T) {
	o := &models.Outline{}
	apply := func(e models.Edit) (models.Bullet, error) {
		require.NoError(t, e.Normalize())
		return o.Apply("ada", e)
	}
	first, _ := apply(models.Edit{Op: models.EditInsert})
	for range models.MaxBullets - 1 { // always in one gap, which soon has no room
		_, err := apply(models.Edit{Op: models.EditInsert, After: first.ID})
		require.NoError(t, err)
	}
	_, err := apply(models.Edit{Op: models.EditInsert})
	require.ErrorContains(t, err, "limit of 2000 bullets")

	for _, b := range slices.Clone(o.Bullets[:20]) {
		for range 20 {
			_, err := apply(models.Edit{Op: models.EditIndent, Bullet: b.ID})
			require.NoError(t, err)
		}
	}
	card := o.Add("ada", o.Bullets[19].ID, models.Bullet{Kind: models.CardBullet})
	require.Equal(t, models.MaxDepth-1, card.Depth)
	require.Len(t, wellFormedTexts(t, o, "the end"), models.MaxBullets+1)
}
