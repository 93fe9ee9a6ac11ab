package sandbox

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bdx/e2e/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func needSandbox(t *testing.T) {
	t.Helper()
	if err := Probe(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func writeFiles(root string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(root, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(text), 0o700))
	}
}

// confined prepares a command in a work folder, with private folders.
func confined(t *testing.T, s *Sandbox, g Grant, argv ...string) (*Policy, *exec.Cmd) {
	private := Private{Home: t.TempDir(), Temp: t.TempDir(), Cache: t.TempDir()}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = t.TempDir(), s.Env(private)
	g.Write = append(private.Folders(), cmd.Dir)
	return must(s.Policy(g)), cmd
}

func run(p *Policy, cmd *exec.Cmd) (string, error) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	err := p.Run(cmd)
	return out.String(), err
}

func TestGrantsThatExposeSecretsAreRefused(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", root+"/users/me")
	writeFiles(root, map[string]string{"var/state/runs/1/file": "", "conf/bdx.yaml": "", "keys/a/b": ""})
	must(0, os.Symlink(root+"/var", root+"/link"))
	opts := Options{State: root + "/var/state", Protected: []string{root + "/conf/bdx.yaml", root + "/keys"}}
	s := must(New(opts))
	for path, want := range map[string]struct{ grant, extra bool }{
		"users": {}, "users/me/": {}, "var": {}, "var/state": {}, "link": {}, "conf": {}, "conf/bdx.yaml": {}, "keys/a": {},
		"var/state/runs/1": {grant: true}, "link/state/new": {grant: true},
		"users/me/sdk": {true, true}, "var/state2": {true, true},
	} {
		paths := []string{root + "/" + path}
		_, grantErr := s.Policy(Grant{Write: paths})
		opts.Read = paths
		_, extraErr := New(opts)
		if (grantErr == nil) != want.grant || (extraErr == nil) != want.extra {
			t.Errorf("%s: as a grant: %v; as an extra: %v", path, grantErr, extraErr)
		}
	}
}

func TestToolchainsUnderHomeAreReadableButNotTheirCredentials(t *testing.T) {
	needSandbox(t)
	home := t.TempDir()
	readable := []string{"bin/tool", ".cargo/bin/cargo", ".rustup/toolchains/rustc", "sdk/go/pkg/tool/compile", "sdk/go/src/fmt", "node/lib/npm", ".nvm/versions/node/v1/lib/npm"}
	hidden := []string{"notes", ".ssh/key", ".cargo/credentials.toml", "node/etc/npmrc", ".local/share/keyring", "bin/token", "project/.env", ".nvm/versions/node/v1/etc/npmrc"}
	for _, name := range slices.Concat(readable, hidden) {
		writeFiles(home, map[string]string{name: name + "\n"})
	}
	writeFiles(home, map[string]string{
		"sdk/go/bin/go": "", "node/bin/node": "", "project/bin/script": "", ".local/bin/other": "",
		"lang/interpreter":                  string(must(os.ReadFile("/bin/bash"))),
		"apps/node_modules/agent/cli":       "#!" + home + "/lang/interpreter\n. " + home + "/apps/node_modules/dependency/code",
		"apps/node_modules/dependency/code": `cd "$1"; shift; cat "$@" 2>/dev/null`,
	})
	must(0, os.Symlink("apps/node_modules/agent/cli", home+"/agent"))
	path := "/usr/bin:/bin:.:" + home
	for _, dir := range []string{"bin", ".cargo/bin", "sdk/go/bin", "node/bin", "project/bin", ".local/bin"} {
		path += ":" + filepath.Join(home, dir)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", path)
	t.Setenv("RUSTUP_HOME", "")
	t.Setenv("NVM_DIR", "")

	s := must(New(Options{Protected: []string{home + "/bin/token"}}))
	out, _ := run(confined(t, s, Grant{Programs: []string{"agent"}}, slices.Concat([]string{"agent", home}, readable, hidden)...))
	if got := strings.Fields(out); !slices.Equal(got, readable) {
		t.Errorf("read %q, want %q", got, readable)
	}
}

func TestEnvironmentIsAnAllowList(t *testing.T) {
	for name, value := range map[string]string{
		"BDX_TOKEN": "secret", "SSH_AUTH_SOCK": "secret", "GOPROXY": "https://me:secret@proxy.test", "TZ": "UTC", "MINE": "yes",
	} {
		t.Setenv(name, value)
	}
	env := must(New(Options{PassEnv: []string{"MINE"}})).Env(Private{Home: "/h", Temp: "/t", Cache: "/c"})
	for _, want := range []string{"TZ=UTC", "MINE=yes", "HOME=/h", "TMPDIR=/t"} {
		if !slices.Contains(env, want) {
			t.Errorf("%s is missing", want)
		}
	}
	if i := slices.IndexFunc(env, func(entry string) bool { return strings.Contains(entry, "secret") }); i >= 0 {
		t.Errorf("%s was passed on", env[i])
	}
}

func TestOrdinaryBuildsWork(t *testing.T) {
	needSandbox(t)
	files := map[string]string{
		"go.mod":           "module app\n",
		"main.go":          "package main\n\nfunc main() { println(\"built\") }\n",
		"main.c":           "#include <stdio.h>\nint main(void) { puts(\"built\"); }\n",
		"package.json":     `{"name": "app", "version": "1.0.0", "dependencies": {"dep": "file:dep"}, "scripts": {"build": "node build.js"}}`,
		"build.js":         `require("child_process").fork(require.resolve("dep")).on("message", (m) => console.log(m))`,
		"dep/package.json": `{"name": "dep", "version": "1.0.0"}`,
		"dep/index.js":     `require("dns").lookup("localhost", (err) => process.send(err ?? "built"))`,
		"app.py":           "import asyncio, ssl, tempfile\ntempfile.TemporaryFile()\nasyncio.run(asyncio.sleep(0))\nprint('built')\n",
	}
	for program, script := range map[string]string{
		"go":      "go run main.go",
		"cc":      "cc main.c && ./a.out",
		"git":     "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm built && git log --format=%s",
		"npm":     "npm install --offline --no-audit --no-update-notifier && npm run --no-update-notifier build",
		"python3": "python3 -m venv --without-pip env && env/bin/python app.py",
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, program)
			policy, cmd := confined(t, must(New(Options{})), Grant{}, "sh", "-c", script)
			writeFiles(cmd.Dir, files)
			if out, err := run(policy, cmd); err != nil || !strings.HasSuffix(out, "built\n") {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}
