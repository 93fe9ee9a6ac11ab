package ledger

import (
	"cmp"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bdx/config"
)

// folder is what a workspace's .beads folder says about its ledger.
type folder struct {
	beads    string
	Mode     string `json:"dolt_mode"`
	Database string `json:"dolt_database"`
	Host     string `json:"dolt_server_host"`
	Port     int    `json:"dolt_server_port"`
	User     string `json:"dolt_server_user"`
	Socket   string `json:"dolt_server_socket"`
}

// inspect never fails: a file that is missing or broken says nothing.
func inspect(dir string) folder {
	f := folder{beads: filepath.Join(dir, ".beads")}
	if target := f.read("redirect"); filepath.IsAbs(target) {
		f.beads = target
	} else if target != "" {
		f.beads = filepath.Join(dir, target)
	}
	_ = json.Unmarshal([]byte(f.read("metadata.json")), &f)
	if port, err := strconv.Atoi(f.read("dolt-server.port")); err == nil {
		f.Port = port
	}
	return f
}

func (f folder) read(name string) string {
	path := filepath.Join(f.beads, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}

func (f folder) has(name string) bool {
	_, err := os.Stat(filepath.Join(f.beads, name))
	return err == nil
}

func (f folder) served() bool { return strings.HasSuffix(f.Mode, "server") }

// live reports whether bd has a ledger to open here. A fresh clone has only
// the settings of an embedded one.
func (f folder) live() bool { return f.served() || f.has("embeddeddolt") || f.has("dolt") }

// endpoint returns the ledger's server, if bdx may connect to it: the
// configured one, or one on this machine.
func (f folder) endpoint(cfg *config.Config) (e endpoint, ok bool) {
	if f.Mode != "server" || f.Database == "" || f.Socket != "" {
		return e, false
	}
	e, own := endpoint{cmp.Or(f.Host, "127.0.0.1"), f.Port, cmp.Or(f.User, "root")}, configured(cfg)
	if (e.host == own.host || loopback(e.host) && loopback(own.host)) && cmp.Or(e.port, own.port) == own.port {
		return own, true
	}
	return e, loopback(e.host) && e.port != 0
}

func loopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Location says where a project's ledger is.
type Location struct {
	Database string
	// Shared is set if the database is on the configured Dolt server.
	Shared bool
	// Sources are the ways to read it, best first. There are none if there is
	// no ledger.
	Sources []Source
}

// OnServer locates a database of the configured Dolt server.
func (l *Ledgers) OnServer(database string) Location {
	if l.cfg.Dolt.Host == "" {
		return Location{Database: database}
	}
	return Location{database, true, []Source{sqlSource{l, configured(l.cfg), database}}}
}

// InFolder locates the ledger of a linked folder. It is cheap enough to call
// before each check for change.
func (l *Ledgers) InFolder(dir string) Location {
	f := inspect(dir)
	found := Location{Database: f.Database}
	e, direct := f.endpoint(l.cfg)
	if direct {
		found.Shared = e == configured(l.cfg)
		found.Sources = append(found.Sources, sqlSource{l, e, f.Database})
	}
	if f.live() {
		found.Sources = append(found.Sources, bdSource{NewWorkspace(l.cfg, dir), f, &l.comments})
	}
	if f.has("issues.jsonl") {
		found.Sources = append(found.Sources, exportSource{l, filepath.Join(f.beads, "issues.jsonl")})
	}
	return found
}
