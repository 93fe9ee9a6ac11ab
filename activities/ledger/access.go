package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"bdx/config"
	"bdx/models"
)

// Access is what bd needs to reach a project's ledger from a sandbox.
type Access struct {
	// Bin is the path of the configured bd under that name, in a folder to put
	// on PATH. It is "" if bd is not installed.
	Bin         string
	Env         []string
	Read, Write []string
}

// settings is the part of metadata.json that says where a ledger is. The rest,
// like the rest of .beads, is the user's.
type settings struct {
	Name      string `json:"database,omitempty"`
	Backend   string `json:"backend,omitempty"`
	ProjectID string `json:"project_id,omitempty"`
	Mode      string `json:"dolt_mode,omitempty"`
	Database  string `json:"dolt_database,omitempty"`
	Host      string `json:"dolt_server_host,omitempty"`
	User      string `json:"dolt_server_user,omitempty"`
	Socket    string `json:"dolt_server_socket,omitempty"`
	TLS       bool   `json:"dolt_server_tls,omitempty"`
}

// Grant replaces dir with a private BEADS_DIR that leads to the project's
// ledger: to its server, or to its embedded data. It leads to none of the
// workspace's hooks or configuration, which bd would obey outside the sandbox.
// For a project whose ledger bd cannot write, it leads nowhere.
func Grant(cfg *config.Config, project models.Project, dir string) (Access, error) {
	a := Access{
		Env:   []string{"BEADS_DIR=" + dir, "BEADS_DOLT_AUTO_START=0", "BD_DISABLE_METRICS=1", "DOLT_METRICS_DISABLED=1"},
		Write: []string{dir},
	}
	// An earlier run could write here, so nothing of it is kept.
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "bin"), 0o700)); err != nil {
		return a, err
	}
	if err := a.addProgram(cfg.BdBin, dir); err != nil {
		return a, err
	}
	s := settings{Name: "dolt", Backend: "dolt", Mode: "server", Database: project.DoltDatabase}
	var err error
	switch f := inspect(project.Dir); {
	case project.Dir != "" && f.live():
		s = settings{}
		_ = json.Unmarshal([]byte(f.read("metadata.json")), &s) // as in inspect
		err = a.addFolder(cfg, f, &s, dir)
	case project.Dir == "" && project.DoltDatabase != "" && cfg.Dolt.Host != "":
		err = a.addServer(cfg, configured(cfg), &s)
	default:
		return a, nil
	}
	if err != nil {
		return a, err
	}
	metadata, err := json.Marshal(s)
	return a, errors.Join(err,
		os.WriteFile(filepath.Join(dir, "metadata.json"), metadata, 0o600),
		os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(agentSettings), 0o600))
}

// agentSettings stand in for the config.yaml that bd would find in the clone,
// and keep it from publishing the ledger or exporting it there.
const agentSettings = `no-git-ops: true
backup:
  enabled: false
export:
  auto: false
dolt:
  auto-push: false
`

func (a *Access) addProgram(name, dir string) error {
	program, err := exec.LookPath(name)
	if err != nil {
		return nil // an agent can work without it
	}
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	a.Bin, a.Read = filepath.Join(dir, "bin", "bd"), append(a.Read, program)
	return os.Symlink(program, a.Bin)
}

func (a *Access) addFolder(cfg *config.Config, f folder, s *settings, dir string) error {
	if f.served() || !f.has("embeddeddolt") {
		e, _ := f.endpoint(cfg)
		if e.host == "" {
			e = endpoint{cmp.Or(f.Host, "127.0.0.1"), f.Port, cmp.Or(f.User, "root")}
		}
		return a.addServer(cfg, e, s)
	}
	// A repository can hold a link, and must not choose what agents may write.
	data := filepath.Join(f.beads, "embeddeddolt")
	if info, err := os.Lstat(data); err != nil || !info.IsDir() {
		return fmt.Errorf("%s must be a folder, and not a link to one", data)
	}
	a.Write = append(a.Write, data)
	return os.Symlink(data, filepath.Join(dir, "embeddeddolt"))
}

// addServer hands over the agents' password only for the configured server.
func (a *Access) addServer(cfg *config.Config, e endpoint, s *settings) error {
	s.Host, s.User = e.host, e.user
	if e.port != 0 {
		a.Env = append(a.Env, "BEADS_DOLT_SERVER_PORT="+strconv.Itoa(e.port))
	}
	if e != configured(cfg) {
		return nil
	}
	s.User = cmp.Or(cfg.Dolt.AgentUser, e.user)
	password, err := cfg.Dolt.AgentPassword.Value()
	if password != "" {
		a.Env = append(a.Env, "BEADS_DOLT_PASSWORD="+password)
	}
	return err
}
