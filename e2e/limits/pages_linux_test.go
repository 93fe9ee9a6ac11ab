package limits

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

// The ledger fills most of the page, which is quicker than edits would be.
func TestAFullPage(t *testing.T) {
	t.Parallel()
	dir, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	s := start(t, dir, "BDX_RATE_LIMIT_PER_MIN=0")
	bullets := func() []models.Bullet {
		o, err := s.Client.Outline(t.Context(), harness.Project)
		require.NoError(t, err)
		return o.Bullets
	}
	// Each change of the ledger brings a sweep, which also renames the first bullet.
	var lines strings.Builder
	for n := range 1501 {
		fmt.Fprintf(&lines, `{"id":"shop-%d","title":"Issue"}`+"\n", n+2)
	}
	ledger := filepath.Join(dir, ".beads", "issues.jsonl")
	rename := func(title string) {
		require.NoError(t, os.WriteFile(ledger+".new", []byte(`{"id":"shop-1","title":"`+title+`"}`+"\n"+lines.String()), 0o600))
		require.NoError(t, os.Rename(ledger+".new", ledger))
		harness.Eventually(t, func() error {
			if now := bullets(); len(now) == 0 || now[0].Text != fmt.Sprintf("%.4000s", "shop-1 - "+title) {
				return fmt.Errorf("the page has %d bullets, and no sweep has come", len(now))
			}
			return nil
		})
	}
	for n := 0; len(bullets()) < 1500; n++ {
		rename(fmt.Sprint("Round ", n))
	}
	rename(text(4001))
	require.Len(t, bullets(), 1500)

	insert := func() error {
		_, err := s.Client.EditPage(t.Context(), harness.Project, models.Edit{Op: models.EditInsert, Text: "note"})
		return err
	}
	for range 500 {
		require.NoError(t, insert())
	}
	assert.ErrorContains(t, insert(), "limit of 2000 bullets")
	s.CLI(t, "call", "code.result.file", "page="+harness.Project, "title=Never refused")
	assert.Len(t, bullets(), 2001)
	assert.Contains(t, s.HTTP(t, http.MethodGet, "/pages/"+harness.Project, "").Body, "Never refused")
}
