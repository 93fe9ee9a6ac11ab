package mirror_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/e2e/bdtest"
	"bdx/models"
)

// BenchmarkChange times a new issue, from the end of its write to the mirror.
func BenchmarkChange(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		b.Run(fmt.Sprint("export of ", size), func(b *testing.B) {
			dir := b.TempDir()
			file, err := os.Create(filepath.Join(mkdir(b, dir, ".beads"), "issues.jsonl"))
			require.NoError(b, err)
			defer file.Close()
			n := 0
			add := func() string {
				n++
				_, err := fmt.Fprintf(file, `{"id":"a-%d","title":"Issue %[1]d","description":"%0200[1]d","status":"open","priority":2,"labels":["x"],`+
					`"created_at":"2026-01-01T00:00:00Z","updated_at":"2026-01-02T00:00:00Z","dependencies":[{"depends_on_id":"a-%d","type":"blocks"}]}`+"\n", n, n/2)
				require.NoError(b, err)
				return fmt.Sprint("a-", n)
			}
			for range size {
				add()
			}
			timeChanges(b, config.Config{}, dir, models.SourceExport, add)
		})
	}
	for _, source := range []models.LedgerSource{models.SourceSQL, models.SourceBd} {
		b.Run(string(source), func(b *testing.B) {
			w := bdtest.New(b)
			if source == models.SourceBd { // bdx connects to no server that it cannot tell is local
				path := filepath.Join(w.Dir, ".beads", "metadata.json")
				metadata, err := os.ReadFile(path)
				require.NoError(b, err)
				require.NoError(b, os.WriteFile(path, bytes.ReplaceAll(metadata, []byte("127.0.0.1"), []byte("LOCALHOST")), 0o600))
			}
			timeChanges(b, config.Config{BdBin: w.Bin}, w.Dir, source, func() string { return w.Run(b, "create", "--silent", "--title=New") })
		})
	}
}

func timeChanges(b *testing.B, cfg config.Config, dir string, source models.LedgerSource, add func() (id string)) {
	m := newMirror(b, cfg)
	require.NoError(b, m.Link(b.Context(), "p="+dir))
	run(b, m)
	require.Equal(b, source, state(b, m, "p").Source)
	var total, worst time.Duration
	for b.Loop() {
		time.Sleep(2*time.Second + rand.N(time.Second)) //nolint:gosec // to fall anywhere between two checks
		id, began := add(), time.Now()
		eventually(b, func() bool {
			_, err := m.Store.Read(b.Context()).Issue("p", id)
			return err == nil
		})
		total, worst = total+time.Since(began), max(worst, time.Since(began))
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
	b.ReportMetric(worst.Seconds(), "worst-s")
}
