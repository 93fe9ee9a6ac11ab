package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"bdx/activities/git"
	"bdx/activities/ledger"
	"bdx/activities/providers/local"
	"bdx/config"
	"bdx/models"
)

func (in Installation) ledgers(ctx context.Context, projects []models.Project) (checks []Check) {
	ledgers := ledger.New(in.Config)
	defer ledgers.Close()
	if databases, health := ledgers.Discover(ctx); health.Configured {
		checks = append(checks, doltCheck("Dolt server", health, "BEADS_DOLT_SERVER_USER and BEADS_DOLT_PASSWORD"))
		if health.Reachable && len(local.Enabled(in.Config)) > 0 {
			checks = append(checks, agentsDolt(ctx, *in.Config))
		}
		for _, database := range databases {
			checks = append(checks, read(ctx, "database "+database, ledgers.OnServer(database)))
		}
	}
	for _, p := range projects {
		if p.Dir == "" {
			continue
		}
		if _, err := os.Stat(p.Dir); err != nil {
			fix := fmt.Sprintf("run `bdx serve %s=DIR` with its new place, or `bdx serve --unlink %[1]s`", p.ID)
			checks = append(checks, Check{"folder " + p.ID, Failed, err.Error(), fix})
			continue
		}
		checks = append(checks, read(ctx, "ledger "+p.ID, ledgers.InFolder(p.Dir)), repository(ctx, p))
	}
	if len(checks) == 0 {
		return []Check{{"projects", Warning, "there are none yet", "run `bdx serve DIR` to link a folder, or set BEADS_DOLT_SERVER_HOST"}}
	}
	return checks
}

func doltCheck(name string, health models.DoltHealth, credentials string) Check {
	switch health.FailureKind {
	case "":
		return Check{Name: name, Status: OK, Detail: "signed in"}
	case "authentication_rejected", "credential_unavailable":
		return Check{name, Failed, "cannot sign in: " + health.FailureKind, "check " + credentials}
	}
	return Check{name, Failed, "it does not answer as a Dolt server should", "start it, or check BEADS_DOLT_SERVER_HOST and BEADS_DOLT_SERVER_PORT"}
}

// agentsDolt signs in as an agent's bd would.
func agentsDolt(ctx context.Context, cfg config.Config) Check {
	cfg.Dolt.User, cfg.Dolt.Password = cmp.Or(cfg.Dolt.AgentUser, cfg.Dolt.User), cfg.Dolt.AgentPassword
	ledgers := ledger.New(&cfg)
	defer ledgers.Close()
	_, health := ledgers.Discover(ctx)
	return doltCheck("Dolt for agents", health, "BDX_DOLT_AGENT_USER and BDX_DOLT_AGENT_PASSWORD; agents never get bdx's own password")
}

// read tries a ledger's sources in the order that the mirror does.
func read(ctx context.Context, name string, where ledger.Location) Check {
	if len(where.Sources) == 0 {
		return Check{name, Failed, "the folder has no Beads ledger", "run `bd init` in it"}
	}
	const fix = "start its Dolt server, or run `bd doctor` in its folder"
	var failure error
	for _, source := range where.Sources {
		snapshot, err := source.Read(ctx)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		detail := fmt.Sprintf("issues: %d, read by %s", len(snapshot.Entries), source.Kind())
		switch export := source.Kind() == models.SourceExport; {
		case export && failure != nil:
			return Check{name, Failed, "only its export can be read: " + failure.Error(), fix}
		case snapshot.ProblemCount > 0:
			return Check{name, Warning, fmt.Sprintf("%s; faulty records: %d, such as %s", detail, snapshot.ProblemCount, snapshot.Problems[0]), "correct those records"}
		case export:
			return Check{name, Warning, detail + ", which agents cannot write", "run `bd init` in the folder"}
		}
		return Check{Name: name, Status: OK, Detail: detail}
	}
	return Check{name, Failed, failure.Error(), fix}
}

func repository(ctx context.Context, p models.Project) Check {
	name := "repository " + p.ID
	start, err := git.Describe(ctx, p.Dir)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return Check{name, Warning, "the folder is not in a git repository", "run `git init` in it, or map the project with `bdx map URL`"}
	case err != nil:
		return Check{name, Failed, err.Error(), "make `git status` work in " + p.Dir}
	}
	return Check{Name: name, Status: OK, Detail: "missions start from " + start}
}
