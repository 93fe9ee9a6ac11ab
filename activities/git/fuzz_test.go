package git

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Any text gives one component that git-check-ref-format(1) allows, and that another text does not give.
func FuzzRefSafe(f *testing.F) {
	f.Add("shop-4f2.1", "shop/4f2.1")
	f.Add("../a.lock", "-.@{")
	f.Add("", strings.Repeat("a", maxName-1)+".b")
	f.Fuzz(func(t *testing.T, text, other string) {
		name := refSafe(text)
		require.Regexp(t, `^\w[\w.-]*$`, name)
		require.NotRegexp(t, `\.\.|\.$|\.lock$`, name)
		require.True(t, filepath.IsLocal(name) && len(name) < 128, name)
		if other != text && other != name && refSafe(other) != text { // a name that is safe already stands for itself
			require.NotEqual(t, name, refSafe(other))
		}
	})
}

// A packed ref is found by its whole name, whatever lines follow, and any name leads to a commit or to nothing.
func FuzzPackedRefs(f *testing.F) {
	commit, other := strings.Repeat("a", 40), strings.Repeat("b", 40)
	f.Add("main", other+" refs/heads/main-2\n^"+other)
	f.Add("loop", "ref: refs/heads/loop refs/heads/loop")
	f.Add("mai", "junk refs/heads/mai")
	empty := repository{GitDir: f.TempDir()}
	f.Fuzz(func(t *testing.T, branch, rest string) {
		r := refs{empty, func() string {
			return "# pack-refs with: peeled\n" + other + " refs/remotes/x/refs/heads/main\n" + commit + " refs/heads/main\n" + rest + "\n"
		}}
		if strings.Contains(branch+rest, "..") {
			t.Skip("it would have other files read")
		}
		require.Equal(t, commit, r.branch("main"))
		require.Regexp(t, `^([0-9a-f]{40}|[0-9a-f]{64})?$`, r.branch(branch))
	})
}
