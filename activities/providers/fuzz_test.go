package providers

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A path can be added to what passes, which leaves this machine only under TLS.
func FuzzBaseURL(f *testing.F) {
	for _, seed := range []string{" HTTPS://runner.example/v1// ", "http://[::1]:8/", "http://localhost.example", "http://localhost@runner.example", "https://runner.example?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		base, err := ParseBaseURL(raw)
		if err != nil {
			return
		}
		u, err := url.Parse(base.String() + "/agents")
		require.NoError(t, err)
		require.Equal(t, base.Host, u.Host)
		require.Equal(t, base.Path+"/agents", u.Path)
		require.Nil(t, u.User)
		require.True(t, u.Scheme == "https" || strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback(), u)
	})
}
