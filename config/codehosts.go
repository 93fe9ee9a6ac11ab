package config

import (
	"net/url"
	"strings"
	"time"
)

// PullRequests configures how pull requests are followed.
type PullRequests struct {
	PollEvery time.Duration `key:"poll_every" default:"1m" min:"1ms"`
}

// GitHub configures github.com, or a GitHub Enterprise host.
type GitHub struct {
	URL           string `key:"url" as:"url" default:"https://github.com"`
	Token         Secret `key:"token"`
	WebhookSecret Secret `key:"webhook_secret"`
	GhBin         string `key:"gh_bin" as:"program" default:"gh"`
}

// GitLab configures gitlab.com, or a GitLab of one's own.
type GitLab struct {
	URL           string `key:"url" as:"url" default:"https://gitlab.com"`
	Token         Secret `key:"token"`
	WebhookSecret Secret `key:"webhook_secret"`
}

// Bitbucket configures Bitbucket Cloud, or at any other URL, Data Center.
type Bitbucket struct {
	URL           string `key:"url" as:"url" default:"https://bitbucket.org"`
	Token         Secret `key:"token"`
	WebhookSecret Secret `key:"webhook_secret"`
	// Email is the account of a Cloud API token. Access tokens have none.
	Email string `key:"email"`
}

// The kinds of code host.
const (
	KindGitHub    = "github"
	KindGitLab    = "gitlab"
	KindBitbucket = "bitbucket"
)

// CodeHost is what the three kinds have in common.
type CodeHost struct {
	Kind, Label string
	URL         *url.URL
	// Token and WebhookSecret are names in the Vault. That of a saved token
	// includes its host, so a change of URL leaves the token behind.
	Token, WebhookSecret string
}

// CodeHosts returns the host of each kind, whether or not it has secrets.
func (c *Config) CodeHosts() []CodeHost {
	host := func(kind, label, address string, token Secret) CodeHost {
		u, _ := url.Parse(strings.TrimRight(address, "/")) // Load has checked it
		u.Host = strings.ToLower(u.Host)
		h := CodeHost{Kind: kind, Label: label, URL: u, Token: kind + ".token", WebhookSecret: kind + ".webhook_secret"}
		if !token.Configured() {
			h.Token += "@" + u.Host
		}
		return h
	}
	return []CodeHost{
		host(KindGitHub, "GitHub", c.GitHub.URL, c.GitHub.Token),
		host(KindGitLab, "GitLab", c.GitLab.URL, c.GitLab.Token),
		host(KindBitbucket, "Bitbucket", c.Bitbucket.URL, c.Bitbucket.Token),
	}
}
