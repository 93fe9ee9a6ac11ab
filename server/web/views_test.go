package web

import (
	"fmt"
	"html"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"# Title\r\n\r\n**bold**":       "<h3>Title</h3>\n<p><strong>bold</strong></p>\n",
		"a Vec<String> <b>x</b>":        "<p>a Vec&lt;String&gt; &lt;b&gt;x&lt;/b&gt;</p>\n",
		"<script>\nalert(1)\n</script>": "<p>&lt;script&gt;<br>\nalert(1)<br>\n&lt;/script&gt;</p>\n",
		"[x](javascript:alert(1))":      "<p>x</p>\n",
		"[x](/api/console)":             "<p>x</p>\n",
		"![cat](https://example.com/c)": `<p><a href="https://example.com/c" rel="noreferrer noopener" target="_blank">[image] cat</a></p>` + "\n",
		"```\n<pre>\n```":               `<pre tabindex="0"><code>&lt;pre&gt;` + "\n</code></pre>\n",
	} {
		assert.Equal(t, want, string(markdown(source)), "%.40q", source)
	}
}

func TestCostlyMarkdownIsShownAsTyped(t *testing.T) {
	for name, source := range map[string]string{
		"long":   strings.Repeat("<b>\n", maxMarkdown),
		"nested": strings.Repeat(">", maxLine+1),
		"padded": strings.Repeat("|a", 500) + "\n" + strings.Repeat("|-", 500) + strings.Repeat("\na", 500),
	} {
		assert.True(t, `<div class="plain">`+html.EscapeString(source)+"</div>" == string(markdown(source)), name)
	}
}

const patch = `diff --git a/q.sql b/q.sql
index 1111111..2222222 100644
--- a/q.sql
+++ b/q.sql
@@ -7,3 +7,3 @@ header
 same
--- a comment
+new
 last
\ No newline at end of file
diff --git a/logo.png b/logo.png
index 1111111..2222222 100644
Binary files a/logo.png and b/logo.png differ
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-bye
`

func TestDiffRows(t *testing.T) {
	var got []string
	for _, row := range diffRows(patch) {
		got = append(got, fmt.Sprint(row.Kind, " ", row.Old, row.New, " ", row.Text))
	}
	assert.Equal(t, []string{
		"file 0 0 q.sql", "note 0 0 @@ -7 +7 @@ header", "same 7 7 same", "removed 8 0 -- a comment", "added 0 8 new", "same 9 9 last",
		"file 0 0 logo.png", "note 0 0 Binary files a/logo.png and b/logo.png differ",
		"file 0 0 gone", "note 0 0 deleted file mode 100644", "note 0 0 @@ -1 +0 @@ ", "removed 1 0 bye",
	}, got)
}

func TestADiffCutAnywhereKeepsItsWholeLines(t *testing.T) {
	for end := range len(patch) {
		shown := fmt.Sprint(diffRows(patch[:end]))
		if strings.Contains(patch[:end], "+new\n") {
			assert.Contains(t, shown, "new 0 ", "cut at %d", end)
		}
	}
}

func TestEntries(t *testing.T) {
	call := func(id, status string) models.Event {
		return models.Event{Type: models.EventToolCall, CallID: id, Status: status}
	}
	got := entries([]models.Event{
		call("a", models.ToolRunning), call("b", models.ToolRunning), call("a", models.ToolCompleted),
		{Type: models.EventAssistant, Text: "Done."}, {Type: models.EventResult, Text: "Done."},
		call("a", models.ToolRunning),
	})
	require.Len(t, got, 3)
	assert.Equal(t, []*models.Event{new(call("a", models.ToolCompleted)), new(call("b", ""))}, got[0].Calls)
	assert.Equal(t, models.EventResult, got[1].Type)
	assert.Equal(t, []*models.Event{new(call("a", models.ToolRunning))}, got[2].Calls, "a later run may reuse an id")
}

func TestEveryIconIsInTheSprite(t *testing.T) {
	symbols := string(must(files.ReadFile("static/vendor/lucide.svg")))
	used := regexp.MustCompile(`icon "([a-z0-9-]+)"`)
	for _, name := range must(fs.Glob(files, "templates/*/*.html")) {
		for _, match := range used.FindAllSubmatch(must(files.ReadFile(name)), -1) {
			assert.True(t, strings.Contains(symbols, `id="`+string(match[1])+`"`), "%s: %s", name, match[0])
		}
	}
}
