package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"bdx/config"
	"bdx/models"
	"bdx/server/client"
)

// target is the server that a command talks to.
type target struct {
	url, token string
	// tokenAdvice says what to do if the server does not accept the token.
	tokenAdvice string
}

// locate finds the server by BDX_URL and BDX_TOKEN, or else by the settings
// that `bdx serve` itself would use.
func locate(flags *pflag.FlagSet) (target, error) {
	cfg, err := config.LoadClient(flags)
	if err != nil {
		return target{}, err
	}
	t := target{url: cfg.URL}
	if t.url == "" {
		t.url = LocalURL(cfg.Listen)
	}
	switch {
	case cfg.Token.Configured():
		t.token, err = cfg.Token.Value()
		t.tokenAdvice = "check BDX_TOKEN"
		return t, err
	case cfg.URL != "" && !config.IsLoopbackURL(cfg.URL):
		return t, models.Errorf(models.Unauthorized, "BDX_URL is not this machine's loopback, so admin.token is not sent there; set BDX_TOKEN or BDX_TOKEN_FILE")
	}
	// With no token file there is most likely no server, which is the thing to say.
	path := filepath.Join(cfg.SecretsFolder(), config.AdminTokenFile)
	token, err := os.ReadFile(path)
	problem := "the token in " + path + " is not this server's"
	if err != nil {
		problem = err.Error()
	}
	t.token = strings.TrimSpace(string(token))
	t.tokenAdvice = problem + "; set BDX_DATA_DIR to the server's data folder, or set BDX_TOKEN"
	return t, nil
}

// LocalURL returns the address at which this machine reaches a server that
// listens on listen.
func LocalURL(listen string) string {
	if host, port, err := net.SplitHostPort(listen); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		listen = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + listen
}

// explain adds the fix to an error that comes from finding or joining the server.
func (t target) explain(err error) error {
	switch {
	case errors.Is(err, client.ErrUnreachable):
		return fmt.Errorf("%w\nStart one with `bdx serve DIR` or `bdx serve --demo`, or set BDX_URL to one that runs elsewhere", err)
	case models.CodeOf(err) == models.Unauthorized:
		return fmt.Errorf("%w\n%s", err, t.tokenAdvice)
	}
	return err
}
