// Command fakeagent stands in for a coding agent. It speaks as Claude Code, or
// as Codex when its first argument is "exec", or over ACP when that is "acp".
//
// It obeys each line of its prompt that starts with "@agent ". If there is
// none, it obeys the lines of the file .fakeagent in its checkout. When the
// script runs out it succeeds, with what it last said as its summary.
//
//	say TEXT       say it
//	sh COMMAND     run it as a tool call and say what it printed; fail if it fails
//	raw COMMAND    run it, with its output going straight into the stream
//	await FILE     wait until the file exists
//	hang           wait until killed
//	fail TEXT      end in an error
//	limit SECONDS  stop at a usage limit that lifts after so long, unless resumed
//	exit CODE      exit with no final event
//	linger         succeed, and then do not exit
//	stamp          say the time at which the process began, in Unix nanoseconds
//	now            say the time, likewise
//
// Each run uses 100 tokens in and 10 out, and costs a cent. Commands see the
// run's number within its session as $RUN, and the arguments as $ARGS.
package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var began = time.Now()

// voice is one agent's way of reporting.
type voice interface {
	// listen returns the prompt, and the session to resume if there is one.
	listen() (prompt, session string)
	begin(session string)
	say(text string)
	tool(id string, done bool)
	// end reports a failure unless it is empty. run counts from 1.
	end(summary, failure string, run int)
	limit(until time.Time, run int)
}

type agent struct {
	voice
	run  int
	said string
}

func main() {
	a := &agent{voice: claude{}, said: "Done."}
	switch append(os.Args, "")[1] {
	case "--version":
		fmt.Println("fakeagent 1.0")
		return
	case "exec":
		a.voice = codex{}
	case "acp":
		a.voice = &acp{}
	}
	prompt, session := a.listen()
	a.begin(a.join(session))
	for n, line := range script(prompt) {
		verb, arg, _ := strings.Cut(strings.TrimSpace(line), " ")
		a.obey(fmt.Sprint("call_", n), verb, arg)
	}
	a.end(a.said, "", a.run)
}

// join counts this run in its session's file, which a resumed one must have.
func (a *agent) join(session string) string {
	var earlier []byte
	if session == "" {
		session = rand.Text()
	} else {
		earlier = must(os.ReadFile(filepath.Join(os.Getenv("HOME"), session)))
	}
	a.run = len(earlier) + 1
	check(os.WriteFile(filepath.Join(os.Getenv("HOME"), session), append(earlier, '.'), 0o600))
	return session
}

func script(prompt string) (lines []string) {
	for line := range strings.Lines(prompt) {
		if step, ok := strings.CutPrefix(line, "@agent "); ok {
			lines = append(lines, step)
		}
	}
	if text, err := os.ReadFile(".fakeagent"); lines == nil && err == nil {
		return strings.Split(string(text), "\n")
	}
	return lines
}

func (a *agent) obey(id, verb, arg string) {
	switch verb {
	case "":
	case "say":
		a.remark(arg)
	case "stamp":
		a.remark(fmt.Sprint(began.UnixNano()))
	case "now":
		a.remark(fmt.Sprint(time.Now().UnixNano()))
	case "sh":
		a.tool(id, false)
		out, err := a.shell(arg).CombinedOutput()
		a.tool(id, true)
		if err != nil {
			a.fail(fmt.Sprintf("%s: %v: %s", arg, err, out))
		}
		if len(out) > 0 {
			a.remark(strings.TrimSpace(string(out)))
		}
	case "raw":
		cmd := a.shell(arg)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		check(cmd.Run())
	case "await":
		for _, err := os.Stat(arg); err != nil; _, err = os.Stat(arg) {
			time.Sleep(10 * time.Millisecond)
		}
	case "limit":
		if a.run == 1 {
			a.limit(time.Now().Add(time.Duration(must(strconv.Atoi(arg)))*time.Second), a.run)
			os.Exit(1)
		}
	case "exit":
		os.Exit(must(strconv.Atoi(arg)))
	case "linger":
		a.end(a.said, "", a.run)
		fallthrough
	case "hang":
		time.Sleep(10 * time.Minute) // so that a test which dies leaves nothing for good
		os.Exit(1)
	case "fail":
		a.fail(arg)
	default:
		a.fail("fakeagent has no step " + verb)
	}
}

func (a *agent) remark(text string) {
	a.said = text
	a.say(text)
}

func (a *agent) fail(why string) {
	a.end("", why, a.run)
	os.Exit(1)
}

func (a *agent) shell(command string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Env = append(os.Environ(), fmt.Sprint("RUN=", a.run), "ARGS="+strings.Join(os.Args[1:], " "))
	return cmd
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "fakeagent:", err)
		os.Exit(2)
	}
}
