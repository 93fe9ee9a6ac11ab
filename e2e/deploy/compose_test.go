// Package deploy tests the deployment files as far as that can be done without
// a container engine or a service manager.
package deploy

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/e2e/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// service is part of what `docker-compose config` says of one.
type service struct {
	Image       string
	Restart     string
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Secrets     []struct{ Target string }
	Volumes     []struct{ Type, Source, Target string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
}

// compose takes the documented first steps in a new folder, with the given
// bdx.env, and returns that folder and the services.
func compose(t *testing.T, settings string) (dir string, services map[string]service) {
	program, dir := testenv.Program(t, "docker-compose"), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS("../../deploy")))
	write(t, filepath.Join(dir, "docker-compose.yml"), read(t, "../../docker-compose.yml"))
	write(t, filepath.Join(dir, "bdx.env"), settings)
	run(t, dir, nil, "deploy/compose/make-secrets.sh")
	var project struct{ Services map[string]service }
	require.NoError(t, json.Unmarshal([]byte(run(t, dir, nil, program, "config", "--format", "json")), &project))
	return dir, project.Services
}

func TestComposeIsPinnedAndPrivate(t *testing.T) {
	t.Parallel()
	dir, services := compose(t, "")
	require.Contains(t, services, "temporal-ui")
	for name, s := range services {
		assert.Regexp(t, `^$|:\d+\.\d+`, s.Image, name)
		assert.Equal(t, s.Restart != "", len(s.Healthcheck.Test) > 0, "%s has a health check unless it runs once", name)
		for _, port := range s.Ports {
			assert.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		for key := range s.Environment {
			assert.NotRegexp(t, `(PASSWORD|PWD|SECRET|TOKEN|DATABASE_URL)$`, key, name)
		}
		for _, secret := range s.Secrets {
			assert.FileExists(t, filepath.Join(dir, "secrets", filepath.Base(secret.Target)))
		}
		for _, volume := range s.Volumes {
			if volume.Type == "bind" {
				assert.FileExists(t, volume.Source)
			}
		}
	}
}

// run gives a program none of the user's environment but PATH, and returns its output.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(env, "PATH="+os.Getenv("PATH"), "HOME="+dir), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, out, &stderr)
	return string(out)
}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, file, text string) {
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
}
