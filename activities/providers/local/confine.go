package local

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bdx/activities/git"
	"bdx/activities/process/sandbox"
)

// ledgerDir is a clone's private BEADS_DIR, which each launch makes anew.
const ledgerDir = "beads"

// private names the folders that go with a clone. None is shared, as a cache or
// a settings file would carry one agent's code into another's run.
func (h *Host) private(clone string) sandbox.Private {
	return sandbox.Private{Home: h.privatePath(clone, "home"), Temp: h.privatePath(clone, "tmp"), Cache: h.privatePath(clone, "cache")}
}

func (h *Host) privatePath(clone, name string) string {
	return h.path(privateDir, filepath.Base(clone), name)
}

// confine returns the policy and the environment of a command in a clone. The
// policy is nil if there is no sandbox.
func (h *Host) confine(clone *git.Clone, grant sandbox.Grant) (policy *sandbox.Policy, env []string, err error) {
	private := h.private(clone.Root)
	if err = private.Create(); err == nil && h.unsandboxed == "" {
		grant.Read = slices.Concat(grant.Read, clone.Objects)
		grant.Write = slices.Concat(grant.Write, private.Folders(), []string{clone.Root})
		policy, err = h.sandbox.Policy(grant)
	}
	return policy, h.sandbox.Env(private), err
}

// startInClone is the git.Starter.
func (h *Host) startInClone(cmd *exec.Cmd, clone *git.Clone) error {
	policy, env, err := h.confine(clone, sandbox.Grant{})
	if err != nil {
		return err
	}
	cmd.Env = append(env, cmd.Env...)
	return policy.Start(cmd)
}

// withPath puts a folder first on env's PATH.
func withPath(env []string, folder string) []string {
	for i, entry := range env {
		if rest, ok := strings.CutPrefix(entry, "PATH="); ok {
			env[i] = "PATH=" + folder + string(filepath.ListSeparator) + rest
		}
	}
	return env
}
