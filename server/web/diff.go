package web

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/sourcegraph/go-diff/diff"

	"bdx/models"
	"bdx/server/api"
)

// diffPage is how many rows of a diff one page shows.
const diffPage = 1000

// diffRow is a row of a diff: a file's heading, a note, or a line of code.
type diffRow struct {
	Index int
	// Kind is "file", "note", "added", "removed" or "same".
	Kind       string
	File, Text string
	// Old and New are its line numbers, or 0 on a side that lacks it.
	Old, New int
}

type diffView struct {
	missionView
	Diff  models.Diff
	Rows  []diffRow
	Pager pager
}

func (s *Site) diff(c *gin.Context, f *frame) (v diffView, err error) {
	at, err := readQuery[api.Page](c)
	if err != nil {
		return v, err
	}
	if v.missionView, err = s.mission(c, f, "diff"); err != nil || v.Branch == "" {
		return v, err
	}
	v.Diff, err = s.Commands.Diff(c.Request.Context(), s.Caller(c), v.ID)
	rows := diffRows(v.Diff.Patch)
	from := min(max(at.Offset, 0), len(rows))
	v.Pager = newPager(c, from, diffPage, len(rows))
	v.Rows = rows[from:v.Pager.Last]
	return v, err
}

type lineView struct {
	missionView
	Row diffRow
	// Quote goes before the comment, to tell the agent which line is meant.
	Quote string
}

type lineQuery struct {
	Commit string `form:"commit"`
	Row    uint   `form:"row"`
}

func (s *Site) lineDialog(c *gin.Context) (v lineView, err error) {
	q, queryErr := readQuery[lineQuery](c)
	v.missionView, err = s.mission(c, &frame{}, "diff")
	work, diffErr := s.Commands.Diff(c.Request.Context(), s.Caller(c), v.ID)
	if err := cmp.Or(queryErr, err, diffErr); err != nil {
		return v, err
	}
	rows := diffRows(work.Patch)
	if q.Commit != work.Commit || q.Row >= uint(len(rows)) {
		return v, models.Errorf(models.Conflict, "the branch has changed since this page was shown; pick the line again")
	}
	v.Row = rows[q.Row]
	where := fmt.Sprintf("line %d", v.Row.New)
	if v.Row.New == 0 {
		where = fmt.Sprintf("removed line %d", v.Row.Old)
	}
	v.Quote = fmt.Sprintf("About `%s`, %s:\n\n    %.300s\n\n", v.Row.File, where, strings.TrimSpace(v.Row.Text))
	return v, nil
}

// diffRows lays out a unified diff. One that cannot be parsed becomes notes, so
// nothing is hidden.
func diffRows(patch string) (rows []diffRow) {
	add := func(row diffRow) {
		row.Index = len(rows)
		rows = append(rows, row)
	}
	files, err := diff.ParseMultiFileDiff([]byte(patch))
	if err != nil || len(files) == 0 {
		for line := range strings.Lines(patch) {
			add(diffRow{Kind: "note", Text: strings.TrimRight(line, "\r\n")})
		}
		return rows
	}
	for _, file := range files {
		name := strings.TrimPrefix(file.NewName, "b/")
		if file.NewName == "/dev/null" {
			name = strings.TrimPrefix(file.OrigName, "a/")
		}
		add(diffRow{Kind: "file", Text: name})
		for _, header := range file.Extended { // a new mode, a rename, a binary file
			if !strings.HasPrefix(header, "diff ") && !strings.HasPrefix(header, "index ") {
				add(diffRow{Kind: "note", Text: header})
			}
		}
		for _, hunk := range file.Hunks {
			before, after := int(hunk.OrigStartLine), int(hunk.NewStartLine)
			add(diffRow{Kind: "note", Text: fmt.Sprintf("@@ -%d +%d @@ %s", before, after, hunk.Section)})
			for line := range strings.Lines(string(hunk.Body)) {
				row := diffRow{Kind: "same", File: name, Text: strings.TrimRight(line[1:], "\r\n"), Old: before, New: after}
				switch line[0] {
				case '+':
					row.Kind, row.Old = "added", 0
					after++
				case '-':
					row.Kind, row.New = "removed", 0
					before++
				default:
					before, after = before+1, after+1
				}
				add(row)
			}
		}
	}
	return rows
}
