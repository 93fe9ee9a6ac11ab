package forge

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/config"
)

// Defused text reads the same, and holds nothing that a host acts on.
func FuzzDefuse(f *testing.F) {
	f.Add("Fixes #1, GH-2 and https://h/o/r/issues/3 @ada\n /merge\n&#35;4 <img> ![x](y) ##5")
	f.Fuzz(func(t *testing.T, text string) {
		defused := defuse(text)
		require.Equal(t, strings.ReplaceAll(text, "\u200b", ""), strings.ReplaceAll(defused, "\u200b", ""))
		require.NotRegexp(t, `@[^\x{200b}]|#\d|(?i:gh)-\d|/issues/\d|(?m:^/\w)|<[A-Za-z]|!\[`, defused)
	})
}

// A remote decides where a token goes. What is located is on that host, has a
// path that cannot climb out of the API, and is found again by its pull request's page.
func FuzzRemote(f *testing.F) {
	hosts := Hosts{}
	for kind, address := range map[string]string{config.KindGitHub: "https://hub.example", config.KindGitLab: "https://lab.example:8443/git"} {
		u, err := url.Parse(address)
		require.NoError(f, err)
		hosts[kind] = &Host{CodeHost: config.CodeHost{Kind: kind, URL: u}}
	}
	f.Add(" git@Hub.example:Acme/Shop.git\n")
	f.Add("https://ada:hunter2@lab.example:8443/git/acme/group/shop/")
	f.Add("https://hub.example/acme/%2e%2e")
	f.Add("https://hub.example@other.example/acme/shop")
	f.Add("ssh://lab.example:22/acme/../shop")
	f.Fuzz(func(t *testing.T, remote string) {
		repo, err := hosts.Locate(remote)
		if err != nil {
			return
		}
		require.Contains(t, strings.ToLower(remote), repo.URL.Hostname())
		require.Equal(t, "/"+repo.Path, path.Clean("/"+repo.Path))
		require.Regexp(t, `^[\w~./-]+$`, repo.Path)
		if !strings.HasSuffix(repo.Path, ".git") && !strings.HasSuffix(repo.Path, "/-") { // no host allows those names
			again, number, ok := hosts.LocatePull(repo.URL.String() + "/" + repo.Path + "/pull/7")
			require.True(t, ok && number == 7 && again == repo, "%+v became %+v", repo, again)
		}
	})
}
