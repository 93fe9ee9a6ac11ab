package operate

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/models/store"
)

// fixture is what a version said of the database that it wrote.
type fixture struct {
	Queued  models.Record
	Answers map[string]json.RawMessage // by path
}

// TestRecordDatabase adds to the databases that every later version must open.
// At a release, run it with BDX_TEST_RECORD set to the version.
func TestRecordDatabase(t *testing.T) {
	name := filepath.Join("testdata", harness.RecordingPrefix(t))
	r := withAgent(t, harness.Script("sh echo more >> file-1.txt", "say Done: naïve 日本語 ✓"), harness.Script("fail It broke."), "", "", "")
	r.runner = fakerunner.Start(fakerunner.Options{})
	t.Cleanup(r.runner.Close)
	r.start(t, append(harness.WebhookEnv(r.runner, harness.Project), "BDX_DISPATCH_PROVIDER=claude,webhook",
		// A push that is still being tried would change its mission after the recording.
		`BDX_TACKLE_REPOSITORIES={"shop":{"url":"`+harness.RepositoryURL+`","auto_create_pr":false}}`,
		"BDX_NOTIFY_WEBHOOK_URL="+refusingURL(t), "BDX_NOTIFY_WEBHOOK_SECRET=a secret for the alert webhook's tests")...)
	r.Join(t, "ada", models.RoleAdmin)
	r.MintToken(t, "prometheus", models.ScopeRead)
	worked := r.Await(t, r.tackle(t), models.Succeeded)
	r.CLI(t, "reply", worked.ID, harness.Script("say Again."))
	r.Await(t, worked, models.Succeeded)
	missions := []models.Record{worked, r.Await(t, r.tackle(t), models.Failed)}
	_, err := r.Client.SetProvider(t.Context(), harness.Project, "webhook")
	require.NoError(t, err)
	missions = append(missions, r.end(t, r.tackle(t), models.Succeeded), r.end(t, r.tackle(t), models.Cancelled))
	queued := r.unsent(t)
	r.CLI(t, "disarm")
	queued = r.AwaitRecord(t, queued, func(m models.Record) bool { return strings.Contains(m.WaitReason, "disarmed") })

	paths := []string{"/api/console/users", "/api/console/tokens", "/api/console/audit", "/api/missions",
		"/api/projects/shop/issues/shop-1", "/api/projects/shop/dispatch/" + worked.ID + "/diff"}
	for _, m := range missions {
		paths = append(paths, "/api/projects/shop/dispatch/"+m.ID+"/turns")
	}
	f := fixture{Queued: queued, Answers: map[string]json.RawMessage{}}
	for _, path := range paths {
		f.Answers[path] = r.answer(t, path)
	}
	copied := filepath.Join(t.TempDir(), "bdx.db")
	require.NoError(t, store.Snapshot(t.Context(), filepath.Join(r.DataDir, "bdx.db"), copied))

	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	database, readErr := os.ReadFile(copied)
	_, zipErr := zipper.Write(database)
	said, err := json.MarshalIndent(f, "", " ")
	require.NoError(t, errors.Join(err, readErr, zipErr, zipper.Close(), os.MkdirAll("testdata", 0o755)))
	require.NoError(t, errors.Join(os.WriteFile(name+".db.gz", zipped.Bytes(), 0o644), os.WriteFile(name+".json", said, 0o644)))
}

func TestEarlierDatabasesOpenWhole(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.db.gz")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := strings.TrimSuffix(file, ".db.gz")
		t.Run(filepath.Base(name), func(t *testing.T) {
			var f fixture
			said, err := os.ReadFile(name + ".json")
			require.NoError(t, errors.Join(err, json.Unmarshal(said, &f)))
			r := withRunner(t)
			database := filepath.Join(r.DataDir, "bdx.db")
			unzip(t, file, database)

			before := rowCounts(t, database)
			s, err := store.Open(database)
			require.NoError(t, err)
			require.NoError(t, s.Close())
			after := rowCounts(t, database)
			delete(before, "migrations")
			assert.Subset(t, after, before)

			r.Args = nil
			r.start(t, "BDX_RETENTION_HISTORY=876000h", "BDX_RETENTION_AUDIT=876000h")
			for path, answer := range f.Answers {
				var then, now any
				require.NoError(t, errors.Join(json.Unmarshal(answer, &then), json.Unmarshal(r.answer(t, path), &now)))
				assert.Equal(t, then, asFarAs(then, now), path)
			}
			r.CLI(t, "arm")
			r.Await(t, f.Queued, models.Running)
			assert.Len(t, r.launches(f.Queued), 1)
		})
	}
}

func (r *rig) answer(t *testing.T, path string) []byte {
	res := r.HTTP(t, http.MethodGet, path, "")
	require.Equal(t, http.StatusOK, res.Status, "%s: %s", path, res.Body)
	return []byte(res.Body)
}

// asFarAs drops from now, which is any JSON value, the fields that then lacks.
func asFarAs(then, now any) any {
	switch now := now.(type) {
	case map[string]any:
		known, _ := then.(map[string]any)
		for key, value := range now {
			if now[key] = asFarAs(known[key], value); known[key] == nil && value != nil {
				delete(now, key)
			}
		}
	case []any:
		known, _ := then.([]any)
		for i := range min(len(known), len(now)) {
			now[i] = asFarAs(known[i], now[i])
		}
	}
	return now
}

func unzip(t *testing.T, from, to string) {
	zipped, err := os.ReadFile(from)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, 0o600)))
}

func rowCounts(t *testing.T, database string) map[string]int {
	db, err := sql.Open("sqlite3", database)
	require.NoError(t, err)
	defer db.Close()
	var tables string
	require.NoError(t, db.QueryRow("SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'").Scan(&tables))
	counts := map[string]int{}
	for table := range strings.SplitSeq(tables, ",") {
		var n int
		require.NoError(t, db.QueryRow(fmt.Sprintf("SELECT COUNT(*) FROM %q", table)).Scan(&n))
		counts[table] = n
	}
	return counts
}
