package deploy

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/e2e/pgtest"
	"bdx/e2e/testenv"
	"bdx/models"
)

func TestComposeServicesRunAsPlainProcesses(t *testing.T) {
	t.Parallel()
	dir, services := compose(t, "BDX_DISPATCH_PROVIDER=webhook\n")
	secrets := filepath.Join(dir, "secrets")
	runner := fakerunner.Start(fakerunner.Options{Secret: read(t, secrets+"/dispatch-webhook-secret")})
	t.Cleanup(runner.Close)

	superuser, err := pgtest.Start(t).NewDatabase()
	require.NoError(t, err)
	postgres, err := url.Parse(superuser)
	require.NoError(t, err)
	// This PostgreSQL's superuser is named bdx, so the script's role gets another name.
	adapt := strings.NewReplacer("postgres:5432", postgres.Host, "/run/secrets", secrets, "//bdx:", "//app:", "ROLE bdx", "ROLE app", "OWNER bdx", "OWNER app").Replace
	write(t, secrets+"/database-url", adapt(read(t, secrets+"/database-url")))
	write(t, dir+"/databases.sql", adapt(read(t, dir+"/deploy/compose/databases.sql")))
	run(t, dir, nil, testenv.Program(t, "psql"), "--set", "ON_ERROR_STOP=1", "--file", "databases.sql", superuser)

	// This Temporal starts with the namespace "default", so the script gets another to make.
	temporal := harness.StartTemporal(t)
	script := strings.ReplaceAll(read(t, dir+"/deploy/compose/temporal-namespace.sh"), "default", "fresh")
	run(t, dir, []string{"TEMPORAL_ADDRESS=" + temporal.Address}, "sh", "-c", script)

	project, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	start := func(s service, args ...string) harness.Site {
		site := harness.Prepare(t)
		local := []string{"0.0.0.0:8420", site.Address, "0.0.0.0:8765", strings.TrimPrefix(site.InboundURL, "http://"), "temporal:7233", temporal.Address}
		for _, secret := range s.Secrets {
			local = append(local, secret.Target, filepath.Join(secrets, filepath.Base(secret.Target)))
		}
		for _, volume := range s.Volumes {
			local = append(local, volume.Target, filepath.Join(dir, "volumes", volume.Source))
		}
		here := strings.NewReplacer(local...).Replace
		site.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + site.Home, "BDX_TEMPORAL_NAMESPACE=fresh", "BDX_DISPATCH_WEBHOOK_URL=" + runner.URL}
		for key, value := range s.Environment {
			require.NotContains(t, here(value), "/run/secrets", "the service is not given this secret")
			require.NotContains(t, here(value), "/var/lib", "no volume holds this")
			site.Env = append(site.Env, key+"="+here(value))
		}
		site.Role, site.Args, site.SecretsDir = s.Command[0], slices.Concat(s.Command[1:], args), here(s.Environment["BDX_SECRETS_DIR"])
		require.NoError(t, site.Start())
		check := s.Healthcheck.Test[1:]
		check[len(check)-1] = strings.Replace(check[len(check)-1], "127.0.0.1:8420", site.Address, 1)
		run(t, dir, nil, testenv.Program(t, check[0]), check[1:]...)
		return site
	}
	worker, server := start(services["worker"], project), start(services["server"])

	m := server.Dispatch(t, harness.Project, models.Request{Operation: models.OpComment, IssueID: harness.Issue(1), Text: "Hello."})
	server.Await(t, m, models.Running)
	require.Len(t, runner.Runs(), 1)
	runner.Runs()[0].Finish(fakerunner.Result{})
	server.Await(t, m, models.Succeeded)

	reader := server.MintToken(t, "prometheus", models.ScopeRead)
	assert.Contains(t, worker.HTTP(t, "GET", "/metrics", "", "Authorization", "Bearer "+reader).Body, "bdx_database_up 1")
	assert.Equal(t, 401, worker.HTTP(t, "GET", "/metrics", "", "Authorization", "").Status)
	require.NoError(t, worker.Stop())
	require.NoError(t, server.Stop())
}
