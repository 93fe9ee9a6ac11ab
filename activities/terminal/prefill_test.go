package terminal

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"bdx/e2e/testenv"
	"bdx/models"
)

var (
	typeable = []string{
		"'", `"`, `\`, `\'`, "''", "!", "!!", "!$", "^a^b", "-", "--help", " ", "fix it", "$HOME", "$(touch ran)", "`touch ran`",
		"; touch ran;", "#", "*", "~", "=ls", "{a,b}", "&", "|", ">ran", "%1", "$PREFILL_1",
	}
	untypeable = []string{
		"\n", "\r", "\r\n", "\ntouch ran\n", "\t", "\x03", "\x04", "\x0f", "\x13", "\x15", "\x16", "\x1a", "\x7f", "\x18\x05",
		"\x1b", "\x1b[A", "\x1b[201~", "\x1b[6n", "\x1b#", "£", "é", "\u0085", "\u009b", "\u202e", "😀",
	}
)

func randomTask(random *rand.Rand) string {
	pieces := typeable
	if random.IntN(2) == 0 {
		pieces = append(pieces[:len(pieces):len(pieces)], untypeable...)
	}
	var task strings.Builder
	for range []int{1, 5, 20, 170, 2000}[random.IntN(5)] {
		task.WriteString(pieces[random.IntN(len(pieces))])
	}
	return task.String()
}

// A prefill that ran by itself, or in part, would miss the last argument, which
// the test types before its own Enter.
func TestPrefillWaitsForEnterAndPassesTheTaskExactly(t *testing.T) {
	// The second start is still reading its rc file when the line is typed.
	starts := map[string]string{"at the prompt": "", "too early": "echo loading; sleep 0.5"}
	for _, name := range []string{"bash", "dash", "zsh"} {
		for when, rc := range starts {
			t.Run(name+" "+when, func(t *testing.T) {
				if _, err := exec.LookPath(name); err != nil && name == "zsh" {
					t.Skip("zsh is not installed")
				}
				home := t.TempDir()
				for _, file := range []string{".bashrc", ".zshrc"} {
					require.NoError(t, os.WriteFile(filepath.Join(home, file), []byte(rc+"\n"), 0o600))
				}
				t.Setenv("SHELL", testenv.Program(t, name))
				t.Setenv("HOME", home)
				t.Setenv("ENV", filepath.Join(home, ".bashrc"))
				t.Setenv("LC_ALL", map[bool]string{true: "C", false: "C.UTF-8"}[rc == ""])
				tryPrefills(newRig(t), rand.New(rand.NewPCG(6, uint64(len(t.Name())))))
			})
		}
	}
}

func tryPrefills(r *rig, random *rand.Rand) {
	tasks := []string{"", "-rf", "it's done!", "a\nb\n\n", strings.Repeat("x", 850), strings.Repeat("'", 4097), strings.Repeat("long ", 20_000)}
	for range 25 {
		tasks = append(tasks, randomTask(random))
	}
	shells := make([]models.Terminal, len(tasks))
	var spawns errgroup.Group
	spawns.SetLimit(8)
	for i, task := range tasks {
		shells[i] = models.Terminal{ID: models.NewID("term"), Dir: r.TempDir(), Prefill: []string{"sh", "-c", `printf '%s\0' "$@" >> got`, "sh", task}}
		spawns.Go(func() error {
			_, err := r.try(shells[i])
			return err
		})
	}
	require.NoError(r, spawns.Wait())
	for _, shell := range shells {
		r.press(shell, " last; exit\r")
	}
	for i, shell := range shells {
		ended := r.wait(shell.ID)
		got, err := os.ReadFile(filepath.Join(shell.Dir, "got"))
		require.NoError(r, err, "%q\n%s", tasks[i], ended.Tail)
		require.Equal(r, tasks[i]+"\x00last\x00", string(got))
		require.NoFileExists(r, filepath.Join(shell.Dir, "ran"))
	}
}

func TestATypedLineIsShortPrintableASCII(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 12))
	short := regexp.MustCompile(`^[ -~]{1,1000}$`)
	for range 500 {
		line := models.TypedLine([]string{"claude", "-p", "--", randomTask(random), randomTask(random)}).Line
		require.Regexp(t, short, line)
	}
	require.Equal(t, `claude -p -- 'it'\''s done!'`, models.TypedLine([]string{"claude", "-p", "--", "it's done!"}).String())
	require.Equal(t, "echo \"$PREFILL_1\"\n\nPREFILL_1=é\n<U+001B><U+202E>", models.TypedLine([]string{"echo", "é\n\x1b\u202e"}).String())
}
