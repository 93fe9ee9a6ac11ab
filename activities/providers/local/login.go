package local

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bdx/config"
)

const (
	claudeTokenVariable = "CLAUDE_CODE_OAUTH_TOKEN"
	claudeTokenFile     = "token"
	codexAuthFile       = "auth.json"
	codexAccountFile    = "account"
)

func loginPath(cfg *config.Config, id, file string) string {
	return filepath.Join(cfg.DataDir, "logins", id, file)
}

// Login takes the person at the terminal through an agent's own sign-in, with
// any further arguments, and keeps the result apart from their own. ask reads
// a secret from them.
func Login(ctx context.Context, cfg *config.Config, id string, args []string, ask func(prompt string) (string, error)) error {
	folder := loginPath(cfg, id, "")
	signIn := func(program, verb, homeVariable string) error {
		if !installed(program) {
			return fmt.Errorf("the program %s is not installed; %s", program, agents[id].install)
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, program, append([]string{verb}, args...)...)
		cmd.Dir, cmd.Env = folder, append(os.Environ(), homeVariable+"="+folder)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s %s: %w", program, verb, err)
		}
		return nil
	}
	switch id {
	case Claude:
		// This token lasts without refreshing, so runs need share no file.
		if err := signIn(cfg.Claude.Bin, "setup-token", "CLAUDE_CONFIG_DIR"); err != nil {
			return err
		}
		token, err := ask("Paste the token: ")
		if token = strings.Join(strings.Fields(token), ""); token == "" {
			return errors.Join(errors.New("no token was given"), err)
		}
		return os.WriteFile(loginPath(cfg, id, claudeTokenFile), []byte(token), 0o600)
	case Codex:
		if err := signIn(cfg.Codex.Bin, "login", "CODEX_HOME"); err != nil {
			return err
		}
		account, err := codexAccount(cfg)
		if err != nil {
			return err
		}
		return os.WriteFile(loginPath(cfg, id, codexAccountFile), account, 0o600)
	}
	return fmt.Errorf("bdx cannot sign in to %q, only to %s and %s", id, Claude, Codex)
}

// checkCodexLogin refuses a sign-in that no longer names the account that the
// user chose, as agents can write its file.
func checkCodexLogin(cfg *config.Config) error {
	chosen, err := os.ReadFile(loginPath(cfg, Codex, codexAccountFile))
	if err != nil {
		return err
	}
	if account, err := codexAccount(cfg); err != nil || !bytes.Equal(account, chosen) {
		return errors.New("the sign-in for Codex is damaged, or is now another account's; run `bdx login codex` again")
	}
	return nil
}

// codexAccount returns a digest of whose sign-in Codex holds, and has the
// scrubber hold its tokens.
func codexAccount(cfg *config.Config) ([]byte, error) {
	text, err := os.ReadFile(loginPath(cfg, Codex, codexAuthFile))
	if err != nil {
		return nil, err
	}
	var auth struct {
		Key    string `json:"OPENAI_API_KEY"`
		Tokens struct {
			Account string `json:"account_id"`
			ID      string `json:"id_token"`
			Access  string `json:"access_token"`
			Refresh string `json:"refresh_token"`
		} `json:"tokens"`
	}
	if err := json.Unmarshal(text, &auth); err != nil {
		return nil, err
	}
	// A short one is no token, and would blank out ordinary words.
	for _, secret := range slices.DeleteFunc([]string{auth.Key, auth.Tokens.ID, auth.Tokens.Access, auth.Tokens.Refresh}, func(s string) bool { return len(s) < 20 }) {
		cfg.Scrubber.Add(secret)
	}
	return fmt.Appendf(nil, "%x", sha256.Sum256([]byte(auth.Key+"\n"+auth.Tokens.Account))), nil
}
