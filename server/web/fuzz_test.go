package web

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// An agent chooses a diff's content. Whatever lines it adds, the view shows each as added.
func FuzzDiffRows(f *testing.F) {
	f.Add("one\n\ntwo\r")
	f.Add("++ b/other\n-- a/other\n@@ -1 +1 @@\n\\ No newline at end of file\ndiff --git a/x b/x")
	f.Add("--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n\n+b\n")
	f.Fuzz(func(t *testing.T, text string) {
		for i, row := range diffRows(text) {
			require.Equal(t, i, row.Index)
		}

		lines := strings.Split(text, "\n")
		patch := fmt.Sprintf("diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n@@ -1,%d +1,%[1]d @@\n-%s\n+%s\n",
			len(lines), strings.Join(lines, "\n-"), strings.Join(lines, "\n+"))
		var want, got []string
		for i, line := range lines {
			want = append(want, fmt.Sprint("f:", i+1, ":", strings.TrimRight(line, "\r")))
		}
		for _, row := range diffRows(patch) {
			if row.Kind == "added" {
				got = append(got, fmt.Sprint(row.File, ":", row.New, ":", row.Text))
			}
		}
		require.Equal(t, want, got)
	})
}

var (
	anyTag   = regexp.MustCompile(`<[^>]*>?`)
	inertTag = regexp.MustCompile(`^</?(p|br|hr|h[3-6]|em|strong|del|code|pre|blockquote|[uo]l|li|table|thead|tbody|t[rhd]|a|div)` +
		`( (href="(?i:https?|mailto):[^"]*"|(rel|target|start|tabindex|class)="[\w ]*"))*>$`)
)

// Every tag in the result is one that runs and loads nothing.
func FuzzMarkdown(f *testing.F) {
	f.Add("# a\n![x](https://e.example/p.png) [l](javascript:alert(1)) <script>x</script> www.example.com\n\n|a|b|\n|-:|-|\n|`<i>`|~~d~~|\n\n3. x\n")
	f.Add("[a](<https://e.example/\"onclick=x>)\n```\"><img>\n<pre>\n```")
	f.Fuzz(func(t *testing.T, text string) {
		for _, tag := range anyTag.FindAllString(string(markdown(text)), -1) {
			require.Regexp(t, inertTag, tag)
		}
	})
}
