package models

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	// maxTypedLine is inside what a terminal holds for a shell with no line
	// editor: 1,024 bytes on macOS, and 4,096 on Linux.
	maxTypedLine = 1000
	// maxTypedText leaves the rest of a line for the names of variables.
	maxTypedText = 900
)

var (
	bareWord = regexp.MustCompile(`^[\w./-]+$`)
	// A line editor takes any other byte for a key, in some locale: even "£" can
	// be Meta-#, which accepts the line.
	printable = regexp.MustCompile(`^[ -~]*$`)
)

// Typed is a command as it is typed into a POSIX shell.
type Typed struct {
	// Line is printable ASCII, so no key of it can run anything.
	Line string
	// Variables, each NAME=value, hold the arguments that cannot be typed. The
	// shell must have them in its environment.
	Variables []string
}

// TypedLine returns what to type so that Enter runs exactly argv.
func TypedLine(argv []string) (typed Typed) {
	words := make([]string, len(argv))
	room := maxTypedText
	for i, arg := range argv {
		if words[i] = arg; !bareWord.MatchString(arg) {
			words[i] = ShellQuote(arg)
		}
		if !printable.MatchString(arg) || len(words[i]) > room {
			name := fmt.Sprintf("PREFILL_%d", len(typed.Variables)+1)
			words[i], typed.Variables = `"$`+name+`"`, append(typed.Variables, name+"="+arg)
		}
		room -= len(words[i]) + 1
	}
	typed.Line = strings.Join(words, " ")
	return typed
}

// String spells the command out for a person: the line, then its variables.
func (t Typed) String() string {
	return Visible(strings.Join(append([]string{t.Line}, t.Variables...), "\n\n"))
}

// Command returns its headless or prefilled command, as that would be typed.
func (t Terminal) Command() Typed {
	if t.Headless() {
		return TypedLine(t.Argv)
	}
	return TypedLine(t.Prefill)
}

// ShellQuote makes text one word of a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
