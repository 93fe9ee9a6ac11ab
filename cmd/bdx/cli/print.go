package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/charmbracelet/x/ansi"

	"bdx/config"
)

const maxCell = 64

// looseControls are the control characters that encoding/json does not escape.
var looseControls = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

// printer is the only way to standard output, so that no text from an agent or
// a ledger reaches the terminal with its control characters.
type printer struct {
	out      io.Writer
	json     bool
	writeErr error // the first one
}

func (p *printer) write(text string) {
	_, err := io.WriteString(p.out, text)
	p.writeErr = cmp.Or(p.writeErr, err)
}

// printf prints for people, and so prints nothing under --json.
func (p *printer) printf(format string, args ...any) {
	if !p.json {
		p.write(config.StripControls(fmt.Sprintf(format, args...)))
	}
}

// printJSON prints v on one line, under --json only.
func (p *printer) printJSON(v any) {
	if !p.json {
		return
	}
	raw, err := json.Marshal(v)
	p.writeErr = cmp.Or(p.writeErr, err)
	p.write(looseControls.ReplaceAllStringFunc(string(raw), func(c string) string {
		return fmt.Sprintf(`\u%04x`, []rune(c)[0])
	}) + "\n")
}

// table prints rows in aligned columns, each on one line. Only the last column,
// which is where titles go, is ever shortened.
func (p *printer) table(rows [][]string) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell)
		}
		row[len(row)-1] = ansi.Truncate(row[len(row)-1], maxCell, "…")
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t")) // a Builder cannot fail
	}
	_ = w.Flush()
	p.printf("%s", text.String())
}

// field prints a labelled value, if there is one.
func (p *printer) field(label, value string) {
	if value != "" {
		p.printf("%-11s %s\n", label, oneLine(value))
	}
}

// section prints text, if there is any, indented under a heading.
func (p *printer) section(heading, text string) {
	if text = strings.TrimSpace(config.StripControls(text)); text != "" {
		p.printf("\n%s\n  %s\n", oneLine(heading), strings.ReplaceAll(text, "\n", "\n  "))
	}
}

// more says when a page leaves something out.
func (p *printer) more(offset, shown, total int) {
	if rest := total - offset - shown; rest > 0 {
		p.printf("%d more: use --offset %d, or a higher --limit\n", rest, offset+shown)
	}
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(config.StripControls(text)), " ")
}

func age(t time.Time) string {
	switch d := max(time.Since(t), 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}

func either(cond bool, yes, no string) string {
	if cond {
		return yes
	}
	return no
}
