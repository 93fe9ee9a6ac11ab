package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/creack/pty"

	"bdx/e2e/harness"
	"bdx/server/api"
)

// floodBytes is the size of the file that terminalFlood shows.
const floodBytes = 100_000_000

// terminalEcho times a key from the socket, through cat on a terminal, and back.
// The baseline is a bare pseudo-terminal in this process.
func terminalEcho(ctx context.Context, size sizes) (rows []row, err error) {
	const rawCat = "stty raw -echo; echo go$((1+1)); exec cat"
	timeKeys := func(echo func() error) (ms []float64, err error) {
		for n := 0; n < warmUp+size.samples && err == nil; n++ {
			time.Sleep(rest)
			began := time.Now()
			err = echo()
			ms = append(ms, time.Since(began).Seconds()*1000)
		}
		return ms, err
	}
	err = onShell(ctx, func(_ *harness.Server, v *harness.Viewer) error {
		if err := converse(ctx, v, rawCat+"\r", "go2\n"); err != nil {
			return err
		}
		ours, err := timeKeys(func() error { return converse(ctx, v, "x", "x") })
		if err != nil {
			return err
		}
		return onBareTerminal("", rawCat, func(tty *os.File) error {
			if _, err := io.ReadFull(tty, make([]byte, len("go2\n"))); err != nil {
				return err
			}
			bare, err := timeKeys(func() error {
				_, writeErr := tty.WriteString("x")
				_, readErr := tty.Read(make([]byte, 1))
				return errors.Join(writeErr, readErr)
			})
			if err == nil {
				ours, bare = ours[warmUp:], bare[warmUp:]
				rows = []row{
					{figure{"terminal echo, p50, ms", percentile(ours, 50)}, figure{"bare terminal", percentile(bare, 50)}},
					{figure{"terminal echo, p99, ms", percentile(ours, 99)}, figure{"bare terminal", percentile(bare, 99)}},
				}
			}
			return err
		})
	})
	return rows, err
}

// terminalFlood shows a large file to one viewer that reads and one that does
// not, and watches the server's memory meanwhile.
func terminalFlood(ctx context.Context, size sizes) (rows []row, err error) {
	err = onShell(ctx, func(server *harness.Server, v *harness.Viewer) error {
		line := append(bytes.Repeat([]byte("x"), 79), '\n')
		if err := os.WriteFile(filepath.Join(server.Home, "big"), bytes.Repeat(line, floodBytes/len(line)), 0o600); err != nil {
			return err
		}
		if err := sleep(ctx, size.settle); err != nil {
			return err
		}
		before, err := usageOf([]int{server.PID()})
		if err != nil {
			return err
		}
		began, shown, peak := time.Now(), make(chan error, 1), before.megabytes
		go func() { shown <- converse(ctx, v, "cat big; echo end$((1+1))\r", "end2") }()
		for waiting := true; waiting && err == nil; {
			select {
			case err = <-shown:
				waiting = false
			case <-time.After(20 * time.Millisecond):
				var now usage
				now, err = usageOf([]int{server.PID()})
				peak = max(peak, now.megabytes)
			}
		}
		if err != nil {
			return err
		}
		ours, began := time.Since(began), time.Now()
		return onBareTerminal(server.Home, "cat big", func(tty *os.File) error {
			_, err := io.CopyN(io.Discard, tty, floodBytes)
			rows = []row{
				{figure{"cat of 100 MB, s", ours.Seconds()}, figure{"bare terminal", time.Since(began).Seconds()}},
				{figure{"server's peak memory during it, MB", peak}, figure{"before", before.megabytes}},
			}
			return err
		})
	})
	return rows, err
}

func converse(ctx context.Context, v *harness.Viewer, keys, answer string) error {
	if err := v.Type(ctx, keys); err != nil {
		return err
	}
	_, err := v.Expect(ctx, answer)
	return err
}

// onShell gives use a viewer of a shell on a new server. A second one never reads.
func onShell(ctx context.Context, use func(*harness.Server, *harness.Viewer) error) error {
	root, err := os.MkdirTemp("", "bdx-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	server, err := harness.New(root)
	if err != nil {
		return err
	}
	defer server.Close()
	server.Env = append(server.Env, "BDX_OS_EXEC=1")
	if err := server.Start(); err != nil {
		return err
	}
	shell, err := server.OpenShell(ctx, api.TerminalInput{Dir: server.Home})
	if err != nil {
		return err
	}
	var viewers [2]*harness.Viewer
	for i := 0; i < len(viewers) && err == nil; i++ {
		if viewers[i], err = server.Attach(ctx, shell.ID, 0, nil); err == nil {
			defer viewers[i].CloseNow() //nolint:errcheck // it may be closed already
		}
	}
	if err == nil {
		err = use(server, viewers[0])
	}
	return errors.Join(err, server.KillTerminal(context.WithoutCancel(ctx), shell.ID))
}

func onBareTerminal(dir, script string, use func(tty *os.File) error) error {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir = dir
	tty, err := pty.Start(cmd)
	if err != nil {
		return err
	}
	err = use(tty)
	tty.Close() // which hangs up on the command
	_ = cmd.Wait()
	return err
}
