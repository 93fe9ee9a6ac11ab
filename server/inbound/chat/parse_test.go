package chat

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parseLine(line string) (string, Input, error) {
	name, rest := verb(line)
	c, err := lookUp(new(Router).builtIn(), name)
	if err != nil {
		return name, Input{}, err
	}
	in, err := c.parse(rest)
	return c.Name, in, err
}

// However a command is dressed up, it means the same.
func TestParseSeesThroughTyping(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	space := func() string { return pick(" ", "  ", "\t", "\u00a0", "\r\n", " \u200b", "\u3000") }
	dress := func(word string) string {
		return pick(word, word, "`"+word+"`", "“"+word+"”", `"`+word+`"`, "*"+word+"*", word+",", "<"+word+">", word+"\u200b")
	}
	commands := new(Router).builtIn()
	for range 5000 {
		c, want := commands[random.IntN(len(commands))], Input{}
		line := pick("", "\ufeff", " ", "/bdx ") + dress(pick(c.Name, strings.ToUpper(c.Name)))
		var parts []string
		if c.Target != "" && (!c.Optional || random.IntN(2) == 0) {
			want.Target = pick("shop-1", "App-4f2.1", "dq_0123456789abcdef0123456789abcdef")
			parts = append(parts, dress(want.Target))
		}
		if random.IntN(2) == 0 {
			want.Project = "shop"
			parts = append(parts, pick("-p", "--project", "—project", "--PROJECT")+pick("=shop", "=“Shop”", space()+dress("Shop")))
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		if c.Text != "" {
			want.Text = pick("run mkdir -p  out", "Two\n\n  lines.", "use `a` or `b`", "a < b && c", "直してください")
			parts = append(parts, pick(want.Text, "“"+want.Text+"”", `"`+want.Text+`"`))
		}
		for _, part := range parts {
			line += space() + part
		}
		name, got, err := parseLine(line + pick("", space()))
		require.NoError(t, err, "%q", line)
		require.Equal(t, c.Name, name, "%q", line)
		require.Equal(t, want, got, "%q", line)
	}
}

func TestMisuseIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		"cancel":               "/bdx cancel ID",
		"cancel shop-1 shop-2": "/bdx cancel ID",
		"reply shop-1 “”":      "/bdx reply ID TEXT",
		"file --project":       "/bdx file NOTES",
		"explode":              `no command "explode"`,
	} {
		_, _, err := parseLine(line)
		assert.ErrorContains(t, err, want, line)
	}
}

func TestInnerQuotationMarksAreKept(t *testing.T) {
	_, in, err := parseLine(`file "Save" is shown as "Sav"`)
	require.NoError(t, err)
	assert.Equal(t, `"Save" is shown as "Sav"`, in.Text)
}

// The parser never invents or alters a target or a text.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "reply a-1 -p x “hi”", "file \xff\"", "status -p=", "/bdx", "cancel ``"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if _, in, err := parseLine(line); err == nil {
			require.Contains(t, line, in.Target)
			require.Contains(t, line, in.Text)
		}
	})
}
