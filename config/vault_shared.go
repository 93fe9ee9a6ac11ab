package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Watch looks every second for what other processes have saved, so that
// Changed tells of that too, until ctx ends.
func (v *Vault) Watch(ctx context.Context) error {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
			v.refresh()
		}
	}
}

// refresh takes in other processes' changes. While the file cannot be read,
// the last values stand.
func (v *Vault) refresh() {
	if v.shared {
		v.saving.Lock()
		defer v.saving.Unlock()
		_ = v.reload()
	}
}

// ShareSecrets puts admin.token and the saved secrets of the installation in
// cfg.DataDir, those in the keyring included, in the files that a cluster shares.
func ShareSecrets(cfg *Config) error {
	to, err := OpenVault(&Config{SecretsDir: cfg.SecretsFolder(), Scrubber: cfg.Scrubber})
	if err != nil {
		return err
	}
	token, err := TokenFile(filepath.Join(cfg.DataDir, AdminTokenFile))
	if err != nil {
		return err
	}
	// A token that is there already is the one that its owner wants.
	if err := publish(filepath.Join(cfg.SecretsFolder(), AdminTokenFile), token+"\n", os.Link); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	from, err := OpenVault(&Config{DataDir: cfg.DataDir, Scrubber: cfg.Scrubber})
	if err != nil {
		return err
	}
	for name, secret := range from.saved {
		if from.path == to.path && secret.origin == FromFile {
			continue
		}
		value, err := secret.Value()
		if err == nil {
			err = to.Save(name, value)
		}
		if err != nil {
			return fmt.Errorf("secret %s: %w", name, err)
		}
	}
	return nil
}
