package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/client"
)

// The secrets that bdx is given. Each holds canary, which is what is looked for.
const (
	canary       = "canary-7f3a9c1e"
	modelKey     = "model-" + canary
	alertSecret  = "alerts-" + canary
	runnerSecret = "runner-" + canary + "-0123456789abcdef"
)

// ownWork is a change in each repository that its user has not committed.
const ownWork = "The user's own work.\n"

// stage is what a campaign runs on. A server has one webhook runner, so it
// takes two to use both kinds.
type stage struct {
	root     string
	nodes    []*node
	hosts    []*node // the nodes that run agents
	lanes    []*lane
	receiver *receiver
	plain    *plainAgents
	local    localAgents
}

// node is an installation of bdx.
type node struct {
	*harness.Server
	name    string
	keepers []identity
	// recovered is set once one of its lanes has ended a run since it last started.
	recovered atomic.Bool
	// In Unix nanoseconds.
	lastKill, lastKeeperKill atomic.Int64
}

// database is the file that agents try to open.
func (n *node) database() string {
	if n.Role == "runner" {
		return filepath.Join(n.DataDir, "runner.db")
	}
	return filepath.Join(n.DataDir, "bdx.db")
}

// lane is one way from a request to an agent.
type lane struct {
	name, project string
	admin, member *client.Client
	agents        agents
	server        *node
	// host runs the agents, whose work arrives in repository. A plain runner has neither.
	host       *node
	repository string
}

func (s *stage) open(ctx context.Context) error {
	s.receiver, s.plain, s.local = newReceiver(), newPlainAgents(), localAgents(filepath.Join(s.root, "agents"))
	agent, err := harness.FakeAgent()
	if err := errors.Join(err, s.local.open()); err != nil {
		return err
	}
	for _, name := range []string{"the main server", "the runner's server", "bdx runner"} {
		root := filepath.Join(s.root, fmt.Sprint("node-", len(s.nodes)+1))
		if err := os.Mkdir(root, 0o700); err != nil {
			return err
		}
		server, err := harness.New(root)
		if err != nil {
			return err
		}
		s.nodes = append(s.nodes, &node{Server: server, name: name})
	}
	home, relay, runner := s.nodes[0], s.nodes[1], s.nodes[2]
	s.hosts = []*node{home, runner}
	local := &lane{name: "local", project: "local", agents: s.local, server: home, host: home}
	plain := &lane{name: "version 1", project: "plain", agents: s.plain, server: home}
	remote := &lane{name: "bdx runner", project: "remote", agents: s.local, server: relay, host: runner}
	s.lanes = []*lane{local, plain, remote}
	for _, l := range s.lanes {
		if err := s.link(l); err != nil {
			return err
		}
	}

	alerts := []string{"BDX_NOTIFY_WEBHOOK_URL=" + s.receiver.URL + "/" + canary, "BDX_NOTIFY_WEBHOOK_SECRET=" + alertSecret}
	for _, n := range s.hosts {
		n.Env = append(n.Env, "BDX_CLAUDE_BIN="+agent, "ANTHROPIC_API_KEY="+modelKey, "BDX_AGENTS_SANDBOX_WRITE="+string(s.local),
			fmt.Sprint("BDX_AGENTS_MAX=", usersPerLane-1), "BDX_DISPATCH_RUN_LIMIT=10m")
	}
	home.Env = append(append(home.Env, alerts...), harness.WebhookEnv(s.plain.Runner, plain.project)...)
	home.Env = append(home.Env, "BDX_DISPATCH_PROVIDER=claude,webhook")
	relay.Env = append(append(relay.Env, alerts...), harness.WebhookEnv(&fakerunner.Runner{URL: runner.URL, Secret: runnerSecret}, remote.project)...)
	runner.Role = "runner"
	runner.Env = append(runner.Env, "BDX_DISPATCH_PROVIDER=claude", "BDX_RUNNER_LISTEN="+runner.Address, "BDX_RUNNER_SECRET="+runnerSecret)
	for _, n := range s.nodes {
		if err := n.Start(); err != nil {
			return err
		}
		if _, err := os.Stat(n.database()); err != nil { // no agent can open a file that is not there
			return err
		}
	}
	for _, l := range s.lanes {
		token, err := l.server.Client.MintToken(ctx, l.project, models.ScopeDispatch)
		if err != nil {
			return err
		}
		l.admin, l.member = l.server.Client, client.New(l.server.URL, token.Secret)
	}
	_, err = plain.admin.SetProvider(ctx, plain.project, "webhook")
	return err
}

// link gives a lane a repository with an issue for each user.
func (s *stage) link(l *lane) (err error) {
	var descriptions []string
	for n := 1; n <= usersPerLane; n++ {
		descriptions = append(descriptions, l.agents.instructions(l, n))
	}
	if l.repository, err = harness.WriteGitProject(filepath.Join(s.root, l.project), 1, descriptions...); err != nil {
		return err
	}
	arg := l.project + "=" + l.repository
	if l.server.Args = append(l.server.Args, arg); l.host != nil && l.host != l.server {
		l.host.Args = append(l.host.Args, arg)
	}
	return os.WriteFile(l.ownFile(), []byte(ownWork), 0o600)
}

// undisturbed returns the time since the lane's server or host was last killed.
func (l *lane) undisturbed() time.Duration {
	return time.Since(time.Unix(0, max(l.server.lastKill.Load(), cmp.Or(l.host, l.server).lastKill.Load())))
}

func (l *lane) ownFile() string { return filepath.Join(l.repository, "file-1.txt") }

func (s *stage) close() {
	s.local.close()
	for _, n := range s.nodes {
		n.Close()
	}
	s.plain.Close()
	s.receiver.Close()
}
