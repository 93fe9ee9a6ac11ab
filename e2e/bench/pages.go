package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bdx/e2e/harness"
)

// timedPages are paths below the project's, with text that a right answer has.
var timedPages = []struct{ name, path, want string }{
	{"board", "", `class="card"`},
	{"board search", "?q=checkout+time", `class="card"`},
	{"issue page", "/issues/" + harness.Issue(1), "Activity"},
}

// pages times whole pages over HTTP.
func pages(ctx context.Context, size sizes) ([]row, error) {
	return onBacklogs(size.issues, func(b backlog) ([]figure, error) { return timePages(ctx, b.server, b.issues, size.samples) })
}

// backlog is a server with one linked folder, whose ledger is an export.
type backlog struct {
	server *harness.Server
	dir    string
	issues int
}

// onBacklogs measures a ledger of some size and one ten times as large. The
// smaller is the larger's baseline.
func onBacklogs(issues int, measure func(backlog) ([]figure, error)) ([]row, error) {
	small, err := onBacklog(issues, measure)
	if err != nil {
		return nil, err
	}
	large, err := onBacklog(10*issues, measure)
	rows := make([]row, len(large))
	for i := range rows {
		rows[i] = row{large[i], figure{fmt.Sprint(issues, " issues"), small[i].value}}
	}
	return rows, err
}

func onBacklog(issues int, measure func(backlog) ([]figure, error)) ([]figure, error) {
	root, err := os.MkdirTemp("", "bdx-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	server, err := harness.New(root)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	dir := filepath.Join(root, harness.Project)
	if err := writeBacklog(dir, issues); err != nil {
		return nil, err
	}
	server.Args = []string{dir}
	if err := server.Start(); err != nil {
		return nil, err
	}
	return measure(backlog{server, dir, issues})
}

func timePages(ctx context.Context, server *harness.Server, issues, samples int) (figures []figure, err error) {
	for _, page := range timedPages {
		ms := make([]float64, warmUp+samples)
		for i := range ms {
			began := time.Now()
			if err := getPage(ctx, server, page.path, page.want); err != nil {
				return nil, fmt.Errorf("%s: %w", page.name, err)
			}
			ms[i] = time.Since(began).Seconds() * 1000
		}
		for _, p := range []int{50, 99} {
			figures = append(figures, figure{fmt.Sprintf("%s, %d issues, p%d, ms", page.name, issues, p), percentile(ms[warmUp:], p)})
		}
	}
	return figures, nil
}

func getPage(ctx context.Context, server *harness.Server, path, want string) error {
	body, err := server.Get(ctx, "/projects/"+harness.Project+path)
	if err == nil && !strings.Contains(body, want) {
		return fmt.Errorf("the answer lacks %q", want)
	}
	return err
}

// writeBacklog makes a ledger that fills every column. Its vocabulary is small,
// so a search matches a large share of it, which is the slow case.
func writeBacklog(dir string, issues int) error {
	const line = `{"id":%q,"title":%q,"description":%q,"status":%q,"priority":%d,"issue_type":"task","labels":[%q],` +
		`"created_at":"2026-01-01T00:00:00Z","updated_at":%q}` + "\n"
	vocabulary := strings.Fields(`account address basket cache checkout coupon crash delivery email export image import invoice
		login mobile order payment price refund report retry review search session slow stock tax timeout upload webhook`)
	statuses := []string{"open", "open", "open", "in_progress", "blocked", "deferred", "closed", "closed", "closed", "closed"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(words int) string {
		picked := make([]string, words)
		for i := range picked {
			picked[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return strings.Join(picked, " ")
	}
	var ledger []byte
	for n := 1; n <= issues; n++ {
		updated := time.Date(2026, 1, 1, 0, random.IntN(500_000), 0, 0, time.UTC).Format(time.RFC3339)
		ledger = fmt.Appendf(ledger, line, harness.Issue(n), text(6), text(30), statuses[n%len(statuses)], random.IntN(5), text(1), updated)
	}
	if err := os.MkdirAll(filepath.Join(dir, ".beads"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".beads", "issues.jsonl"), ledger, 0o600)
}
