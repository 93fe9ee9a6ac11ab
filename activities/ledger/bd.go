package ledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/semver"

	"bdx/models"
)

// run runs bd on this workspace's ledger and no other.
func (w *Workspace) run(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	f := inspect(w.dir)
	if !f.live() { // bd would fall back to the ledger of a parent folder
		return nil, ErrNoLedger
	}
	env, err := w.environment(f)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, w.cfg.BdBin, args...) //nolint:gosec // the configured program, and no shell
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = w.dir, env, strings.NewReader(stdin), &stderr
	cmd.WaitDelay = time.Second // a server that bd starts may keep the pipes open
	cmd.SysProcAttr = diesWithUs
	runtime.LockOSThread()
	out, err := cmd.Output()
	runtime.UnlockOSThread()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("bd is not installed; put it on PATH or set BDX_BD_BIN")
	}
	said := w.cfg.Scrubber.Redact(cmp.Or(complaint(stderr.String()), complaint(string(out))))
	return nil, fmt.Errorf("bd %s: %w: %.300s", args[0], cmp.Or(ctx.Err(), err), said)
}

var warning = regexp.MustCompile(`(?im)^warning:.*`)

// complaint puts what bd printed on one line, less the warnings that come
// before an error and would crowd it out.
func complaint(printed string) string {
	return strings.Join(strings.Fields(warning.ReplaceAllString(printed, "")), " ")
}

func (w *Workspace) environment(f folder) ([]string, error) {
	env := []string{"BEADS_DIR=" + f.beads, "BD_DISABLE_METRICS=1", "DOLT_METRICS_DISABLED=1"}
	for _, name := range []string{"PATH", "HOME", "USER", "TMPDIR", "XDG_CONFIG_HOME", "BEADS_DOLT_AUTO_START"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	if !f.has("dolt") { // with no data here, a new server would only be empty
		env = append(env, "BEADS_DOLT_AUTO_START=0")
	}
	e, _ := f.endpoint(w.cfg)
	if e != configured(w.cfg) || e.host == "" {
		return env, nil
	}
	// The address goes with the password, and outranks the repository's files.
	password, err := doltPassword(w.cfg, e)
	return append(env, "BEADS_DOLT_SERVER_HOST="+e.host, "BEADS_DOLT_SERVER_PORT="+strconv.Itoa(e.port),
		"BEADS_DOLT_SERVER_USER="+e.user, "BEADS_DOLT_PASSWORD="+password), err
}

// query runs bd and decodes what it prints.
func (w *Workspace) query(ctx context.Context, into any, command string, args ...string) error {
	out, err := w.run(ctx, "", append([]string{command, "--json"}, args...)...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, into); err != nil {
		return fmt.Errorf("bd %s printed something unexpected: %w", command, err)
	}
	return nil
}

// bdSource reads a workspace with bd export.
type bdSource struct {
	workspace *Workspace
	folder    folder
	// comments holds those that bd export left out, by commentKey, as each
	// issue's take a call of their own.
	comments *sync.Map
}

type commentKey struct{ dir, id string }

func (bdSource) Kind() models.LedgerSource { return models.SourceBd }

// Version is the content of Dolt's manifests, which only a write changes.
func (s bdSource) Version(context.Context) (manifests string, _ error) {
	for _, data := range []string{"embeddeddolt", "dolt"} {
		databases, _ := os.ReadDir(filepath.Join(s.folder.beads, data))
		for _, database := range databases {
			manifests += s.folder.read(filepath.Join(data, database.Name(), ".dolt", "noms", "manifest"))
		}
	}
	return manifests, nil
}

// rest says how long a read stands if the version does not change. Manifests
// are no promise of Dolt's, and a server has none to show: it is read again as
// soon as bd would then be idle for two thirds of the time.
func (s bdSource) rest(ctx context.Context, took time.Duration) time.Duration {
	if manifests, _ := s.Version(ctx); manifests != "" && !s.folder.served() {
		return time.Minute
	}
	return max(2*took, 750*time.Millisecond)
}

func (s bdSource) Read(ctx context.Context) (*Snapshot, error) {
	began := time.Now()
	out, err := s.workspace.run(ctx, "", "export", "--all")
	if err != nil {
		return nil, err
	}
	rest := s.rest(ctx, time.Since(began))
	g, err := s.parse(ctx, out)
	if err != nil {
		return nil, err
	}
	var bd struct{ Version string }
	if err := s.workspace.query(ctx, &bd, "version"); err != nil {
		return nil, err
	}
	g.shallow = semver.Compare("v"+bd.Version, "v1.0.5") < 0
	if slices.ContainsFunc(g.vertices, hasCustomStatus) {
		var setting struct{ Value string }
		if err := s.workspace.query(ctx, &setting, "config", "get", customStatusKey); err != nil {
			return nil, err
		}
		g.customStatuses = setting.Value
	}
	snapshot := g.snapshot(time.Now())
	snapshot.expireBy(time.Now().Add(rest))
	return snapshot, nil
}

func (s bdSource) parse(ctx context.Context, export []byte) (*graph, error) {
	g := newGraph(s.workspace.cfg.Scrubber, 0)
	var failure error
	if err := g.readLines(bytes.NewReader(export), func(line []byte) error {
		r, fault := parseLine(line)
		if r != nil && failure == nil {
			failure = s.addComments(ctx, r)
			g.addRecord(r)
		}
		return fault
	}); err != nil {
		return nil, fmt.Errorf("bd export: %w", err)
	}
	return g, failure
}

func hasCustomStatus(v *vertex) bool {
	switch v.status {
	case models.IssueOpen, models.IssueInProgress, models.IssueBlocked, models.IssueDeferred, models.IssueClosed, models.IssuePinned, models.IssueHooked:
		return false
	}
	return true
}

func (s bdSource) addComments(ctx context.Context, r *Record) error {
	if len(r.Comments) >= r.CommentCount || r.Ephemeral {
		return nil
	}
	key := commentKey{s.workspace.dir, r.ID}
	held, _ := s.comments.Load(key)
	if comments, _ := held.([]Comment); len(comments) == r.CommentCount {
		r.Comments = comments
		return nil
	}
	if err := s.workspace.query(ctx, &r.Comments, "comments", "--", r.ID); err != nil {
		return err
	}
	s.comments.Store(key, r.Comments)
	return nil
}
