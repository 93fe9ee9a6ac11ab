package forge

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/config"
)

func TestTextPingsNobodyAndClosesNothing(t *testing.T) {
	acts := regexp.MustCompile(`(?m)@[\w{"]|#\d|(?i:gh)-\d|[A-Z]{2}-\d|/issues/\d|^\s*/\w|&#|&commat;|<[!a-z]|!\[`)
	pieces := []string{
		"@", "all", "Fixes ", "#", "12", "gh-", "PROJ-", "https://github.com/a/b/issues/", "\n", " ", "/", "merge",
		"&", "#64;", "commat;", "<", "!", "[", "\x00", "\r\n", "\x1b[0m",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		title, body, err := Describe(Subject{IssueID: "shop-1", Title: text, Description: text, Summary: text}, "", config.NewScrubber())
		require.NoError(t, err)
		require.NotRegexp(t, acts, title+"\n"+body, "from %q", text)
		require.Equal(t, text, strings.ReplaceAll(defuse(text), "\u200b", ""))
	}
}

func TestATemplateOfOnesOwn(t *testing.T) {
	file := filepath.Join(t.TempDir(), "body.md")
	describe := func(template string) (string, error) {
		require.NoError(t, os.WriteFile(file, []byte(template), 0o600))
		_, body, err := Describe(Subject{Summary: "Ask @all"}, file, config.NewScrubber())
		return body, err
	}
	body, err := describe("\ufeffcc @acme/review\r\n{{.Summary}}")
	require.NoError(t, err)
	require.Equal(t, "cc @acme/review\nAsk @\u200ball", body)
	_, err = describe("{{.Verdict}}")
	require.ErrorContains(t, err, "Verdict")
	_, err = describe(strings.Repeat("x", 1<<20+1))
	require.ErrorContains(t, err, "larger than")
}

func TestLongTextIsCut(t *testing.T) {
	title, body, err := Describe(Subject{IssueID: "shop-1", Title: strings.Repeat("é", 113), Summary: strings.Repeat("ü", 6001)}, "", config.NewScrubber())
	require.NoError(t, err)
	require.Equal(t, "shop-1: "+strings.Repeat("é", 112), title)
	require.Equal(t, 6000, strings.Count(body, "ü"))

	file := filepath.Join(t.TempDir(), "body.md")
	require.NoError(t, os.WriteFile(file, []byte(strings.Repeat("x", 16_001)), 0o600))
	_, body, err = Describe(Subject{}, file, config.NewScrubber())
	require.NoError(t, err)
	require.Len(t, body, 16_000)
}

func TestAListStopsAtTwentyPages(t *testing.T) {
	all, err := pages(func(page int) ([]int, bool, error) { return []int{page}, true, nil })
	require.NoError(t, err)
	require.Len(t, all, 20)
}
