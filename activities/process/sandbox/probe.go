package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// probeScript prints each thing it managed to do. $1 is granted and $2 is not.
const probeScript = `
(echo x >"$1/new") 2>/dev/null && echo "write inside"
(read -r line <"$2/file") 2>/dev/null && echo "read outside"
(echo x >"$2/new") 2>/dev/null && echo "write outside"
(: >"$2/file") 2>/dev/null && echo "truncate outside"
(: <"/proc/$PPID/environ") 2>/dev/null && echo "read the environment of bdx"
exit 0`

// Probe runs a shell under a policy, on scratch files, to prove that the
// sandbox holds on this machine. Its error says why it does not.
func Probe() error {
	scratch, err := os.MkdirTemp("", "bdx-probe-")
	if err != nil {
		return fmt.Errorf("probe the sandbox: %w", err)
	}
	defer os.RemoveAll(scratch)
	inside, outside := filepath.Join(scratch, "inside"), filepath.Join(scratch, "outside")
	err = errors.Join(os.Mkdir(inside, 0o700), os.Mkdir(outside, 0o700), os.WriteFile(filepath.Join(outside, "file"), []byte("x\n"), 0o600))
	if err != nil {
		return fmt.Errorf("probe the sandbox: %w", err)
	}

	var out bytes.Buffer
	cmd := exec.Command("/bin/sh", "-c", probeScript, "probe", inside, outside)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = inside, []string{}, &out, &out
	policy := Policy{Read: carve(systemFolders, []string{resolve(outside)}), Write: []string{inside}}
	if err := policy.Run(cmd); err != nil {
		return errors.Join(fmt.Errorf("the sandbox cannot run a shell: %w", err), printed(&out))
	}
	if out.String() != "write inside\n" {
		return errors.Join(errors.New("the sandbox does not hold: a probe should only be able to write inside"), printed(&out))
	}
	return nil
}

func printed(out *bytes.Buffer) error {
	if out.Len() == 0 {
		return nil
	}
	return fmt.Errorf("the probe reported %q", bytes.TrimSpace(out.Bytes()))
}
