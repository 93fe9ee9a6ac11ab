package process

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bdx/activities/process/sandbox"
	"bdx/config"
)

func TestSecretsNeverReachTheDisk(t *testing.T) {
	const secret = "hunter2-correct-horse"
	spec := shell(`printf 'a hunter2-'; until [ -e go ]; do sleep 0.01; done; printf 'correct-horse b hunter'; echo "$KEY" | base64 >&2`)
	spec.Env, spec.Dir = append(spec.Env, "KEY="+secret), t.TempDir()
	spec.Secrets = config.NewScrubber(secret).Forms()
	p := start(t, spec)
	awaitText(t, p, "a ")
	must(0, os.WriteFile(filepath.Join(spec.Dir, "go"), nil, 0o600))
	if out := output(t, p, Stdout); out != "a "+config.Redacted+" b hunter" {
		t.Errorf("stdout %q", out)
	}
	for _, name := range must(filepath.Glob(p.folder.path("*"))) {
		data, _ := os.ReadFile(name) // one is the socket
		if config.NewScrubber(secret).Redact(string(data)) != string(data) {
			t.Errorf("%s holds the secret: %q", name, data)
		}
	}
}

func TestRedactionDoesNotDependOnChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "xyz"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 5000 {
		secrets, text := []string{word(6), word(4), word(2 + random.IntN(2))}, word(random.IntN(60))
		want := strings.NewReplacer(secrets[0], redacted, secrets[1], redacted, secrets[2], redacted).Replace(text)
		for _, peek := range []int{0, terminalPeek} {
			r, got := newRedactor(secrets, peek), ""
			for rest := text; rest != ""; {
				n := 1 + random.IntN(min(len(rest), 8))
				got, rest = got+string(r.redact([]byte(rest[:n]), false)), rest[n:]
			}
			got += string(r.redact(nil, true))
			if peek == 0 && got != want || strings.Count(got, redacted) != strings.Count(want, redacted) {
				t.Fatalf("secrets %q in %q, peek %d: got %q, want %q", secrets, text, peek, got, want)
			}
		}
	}
}

func TestLinesAreBounded(t *testing.T) {
	const huge = 70 << 20
	p := start(t, shell(`printf 'first\r\n\n'; head -c 73400320 /dev/zero; printf '\nlast'`))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	want := []Line{{[]byte("first"), 7, false}, {nil, 8, false}, {make([]byte, 5), huge + 9, true}, {[]byte("last"), huge + 13, false}}
	for line, err := range p.Lines(patience(t), Stdout, 0, 5) {
		if err != nil || string(line.Text) != string(want[0].Text) || line.End != want[0].End || line.Truncated != want[0].Truncated {
			t.Fatalf("got %+v, %v; want %+v", line, err, want[0])
		}
		want = want[1:]
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; len(want) > 0 || used > huge/4 {
		t.Errorf("%d lines are missing; %d bytes were allocated", len(want), used)
	}
}

func TestOutputLimitStopsTheRun(t *testing.T) {
	p := start(t, shell("cat /dev/zero"))
	exit := must(p.Wait(patience(t)))
	if size := must(os.Stat(p.folder.path(Stdout.segment(0)))).Size(); exit.Stopped != OutputLimit || size != MaxOutput {
		t.Errorf("exit %+v with %d bytes", exit, size)
	}
}

func TestTerminal(t *testing.T) {
	spec := shell("stty size; read -r line; stty size </dev/tty; exec sh -i")
	spec.Terminal, spec.Secrets = &Size{Rows: 24, Cols: 80}, []string{"https://example.test/secret"}
	p := start(t, spec)
	awaitText(t, p, "24 80")
	must(0, p.Resize(Size{Rows: 50, Cols: 132}))
	must(p.Write([]byte("http")))
	awaitText(t, p, "http")
	must(p.Write([]byte("s://example.test/secret\r")))
	if seen := awaitText(t, p, "50 132"); strings.Contains(seen, "example") {
		t.Errorf("the secret shows: %q", seen)
	}
	if exit := must(p.Stop(patience(t), Cancelled)); exit.Signal == "SIGKILL" {
		t.Errorf("the shell was not hung up on: %+v", exit)
	}
}

func TestScrollbackIsBounded(t *testing.T) {
	spec := shell("head -c 3500000 /dev/zero; printf end")
	spec.Terminal = &Size{Rows: 24, Cols: 80}
	p := start(t, spec)
	must(p.Wait(patience(t)))
	r := p.Snapshot(Stdout, 0)
	kept := string(must(io.ReadAll(r)))
	if len(kept) < Scrollback || len(kept) > 2*Scrollback || !strings.HasSuffix(kept, "end") || r.Offset() != 3500003 {
		t.Errorf("kept %d bytes, up to offset %d", len(kept), r.Offset())
	}
}

func confined(t testing.TB, spec Spec) Spec {
	if err := sandbox.Probe(); err != nil {
		t.Skip(err)
	}
	spec.Dir = t.TempDir()
	spec.Policy = must(must(sandbox.New(sandbox.Options{})).Policy(sandbox.Grant{Write: []string{spec.Dir}}))
	return spec
}

func TestTheCommandIsConfined(t *testing.T) {
	outside := t.TempDir()
	script := `touch ` + outside + `/file; cat /proc/$PPID/environ && echo escaped; echo done >/dev/stdout`
	for _, terminal := range []*Size{nil, {Rows: 24, Cols: 80}} {
		spec := confined(t, shell(script))
		spec.Terminal = terminal
		p := start(t, spec)
		all := output(t, p, Stdout) + output(t, p, Stderr)
		if !strings.Contains(all, "done") || strings.Contains(all, "escaped") || len(must(os.ReadDir(outside))) > 0 {
			t.Errorf("output %q", all)
		}
	}
}
