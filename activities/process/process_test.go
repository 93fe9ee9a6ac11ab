package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(serverVariable); dir != "" {
		actAsServer(dir)
	}
	os.Exit(m.Run())
}

// serverVariable makes the test binary a server that starts cat in a folder.
const serverVariable = "BDX_TEST_KEEPER_FOLDER"

func actAsServer(dir string) {
	spec := Spec{Argv: []string{"/bin/cat"}, Terminal: &Size{Rows: 24, Cols: 80}}
	k := NewKeepers()
	if _, err := k.Start(context.Background(), dir, spec); err != nil {
		os.Exit(1)
	}
	k.refill()
	os.Stdout.WriteString("started\n")
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

func patience(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shell(script string) Spec {
	return Spec{Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}}
}

func keepers(t testing.TB) *Keepers {
	k := NewKeepers()
	t.Cleanup(k.Close)
	return k
}

// start runs spec in a folder whose path is too long for a socket's address.
func start(t testing.TB, spec Spec) *Process {
	t.Helper()
	dir := filepath.Join(t.TempDir(), strings.Repeat("long päth ", 15))
	p := must(keepers(t).Start(patience(t), dir, spec))
	ctx := patience(t)
	t.Cleanup(func() { _, _ = p.Stop(ctx, Cancelled) })
	return p
}

func output(t testing.TB, p *Process, stream Stream) string {
	return string(must(io.ReadAll(p.Output(patience(t), stream, 0))))
}

// awaitText follows stdout until it holds text, and returns all of it.
func awaitText(t testing.TB, p *Process, text string) string {
	t.Helper()
	r := p.Output(patience(t), Stdout, 0)
	defer r.Close()
	var seen []byte
	for buf := make([]byte, 4096); !strings.Contains(string(seen), text); {
		n, err := r.Read(buf)
		if err != nil {
			t.Fatalf("no %q in %q: %v", text, seen, err)
		}
		seen = append(seen, buf[:n]...)
	}
	return string(seen)
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for ctx := patience(t); !holds(); {
		if pause(ctx) != nil {
			t.Fatal("never happened:", what)
		}
	}
}

func TestRunKeepsStreamsApart(t *testing.T) {
	t.Setenv("OF_THE_SERVER", "leaked")
	spec := shell(`cat; printf %s "$0$OF_THE_SERVER" >&2; exit 3`)
	spec.Argv, spec.Stdin = append(spec.Argv, "\xfe"), []byte("a\x00\xff\n")
	p := start(t, spec)
	if out, errs := output(t, p, Stdout), output(t, p, Stderr); out != "a\x00\xff\n" || errs != "\xfe" {
		t.Errorf("stdout %q, stderr %q", out, errs)
	}
	if exit := must(p.Wait(patience(t))); exit.Code != 3 || exit.Success() || exit.Duration <= 0 {
		t.Errorf("exit %+v", exit)
	}
	if rest := must(io.ReadAll(p.Snapshot(Stdout, 2))); string(rest) != "\xff\n" {
		t.Errorf("from offset 2: %q", rest)
	}
}

func TestEndings(t *testing.T) {
	tests := map[string]func(*Spec){
		"exited with code 0":                  func(s *Spec) { s.Stdin = make([]byte, 1<<20) },
		"was killed by SIGKILL":               func(s *Spec) { s.Argv[2] = "kill -9 $$" },
		"executable file not found":           func(s *Spec) { s.Argv[0] = "no-such-program" },
		"/no/such/folder":                     func(s *Spec) { s.Dir = "/no/such/folder" },
		"was stopped: reached its time limit": func(s *Spec) { s.Argv[2], s.TimeLimit = "sleep 600", time.Millisecond },
		"its keeper was told to end":          func(s *Spec) { s.Argv[2] = "kill $PPID; sleep 600" },
	}
	for want, change := range tests {
		spec := shell("true")
		change(&spec)
		exit := must(start(t, spec).Wait(patience(t)))
		if !strings.Contains(exit.String(), want) || exit.Success() != (want == "exited with code 0") {
			t.Errorf("got %q (success: %v), want %q", exit, exit.Success(), want)
		}
	}
}

func TestAFolderStartsOnce(t *testing.T) {
	ctx, k, dir := patience(t), keepers(t), filepath.Join(t.TempDir(), "run")
	if _, err := Attach(ctx, dir); !errors.Is(err, ErrNeverStarted) {
		t.Fatalf("before the start: %v", err)
	}
	spec := shell("echo x >>count")
	spec.Dir = t.TempDir()
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() { must(must(k.Start(ctx, dir, spec)).Wait(ctx)) })
	}
	starts.Wait()
	must(must(k.Start(ctx, dir, spec)).Wait(ctx))
	if count := must(os.ReadFile(filepath.Join(spec.Dir, "count"))); string(count) != "x\n" {
		t.Errorf("runs: %q", count)
	}
}

func TestAttachWaitsOutAStart(t *testing.T) {
	dir := t.TempDir()
	lock := must(folder(dir).lock())
	soon, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Attach(soon, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while a start is under way: %v", err)
	}
	lock.Close()
	if _, err := Attach(patience(t), dir); !errors.Is(err, ErrNeverStarted) {
		t.Errorf("after it was given up: %v", err)
	}
}

func TestInputAndStall(t *testing.T) {
	spec := shell("cat")
	spec.Stdin, spec.Terminal, spec.StallAfter = []byte("one "), &Size{Rows: 24, Cols: 80}, 200*time.Millisecond
	p := start(t, spec)
	changes := p.Changes(patience(t))
	for !must(p.State()).Stalled {
		if _, more := <-changes; !more {
			t.Fatal("never stalled")
		}
	}
	eventually(t, "output ends the stall", func() bool {
		must(p.Write([]byte("two ")))
		return !must(p.State()).Stalled
	})
	must(p.Write([]byte("\n\x04")))
	if out := output(t, p, Stdout); !strings.HasPrefix(out, "one two ") {
		t.Errorf("stdout %q", out)
	}
	eventually(t, "an ended process refuses input", func() bool {
		_, err := p.Write([]byte("late"))
		return err != nil
	})
}

// Go initialises a package once its imports are ready, so each of these would
// make a keeper wait for, and hold the memory of, much of the program.
func TestAKeeperLoadsLittle(t *testing.T) {
	imports := strings.Fields(string(must(exec.Command("go", "list", "-deps").Output())))
	for _, late := range []string{"net", "unique", "log/slog", "bdx/config", "bdx/models"} {
		if slices.Contains(imports, late) {
			t.Errorf("the package imports %s", late)
		}
	}
}
