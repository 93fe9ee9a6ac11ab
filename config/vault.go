package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/zalando/go-keyring"
)

// The bounds of a saved secret, in bytes. A shorter one would have the
// scrubber blank out ordinary words; a longer one is too much for a keyring.
const (
	minSaved = 8
	maxSaved = 2000
)

// Origin says where a secret's value comes from; "" means that it has none.
type Origin string

// The origins.
const (
	FromConfiguration Origin = "configuration"
	FromKeyring       Origin = "keyring"
	FromFile          Origin = "file"
)

// RefusedError says why a value cannot be saved, in words for whoever gave it.
type RefusedError string

func (e RefusedError) Error() string { return string(e) }

// Vault holds the secrets saved through the console. A secret that is also a
// setting goes by its YAML key, and the setting outranks the saved value. Every
// value is known to the scrubber. It is safe for concurrent use.
type Vault struct {
	path       string
	useKeyring bool
	shared     bool // other processes save to path too
	scrubber   *Scrubber
	configured map[string]Secret

	saving sync.Mutex // apart from mu, since a keyring may wait for its owner
	// file is what is on disk: each secret's value, or "" if the keyring has it.
	file map[string]string

	mu      sync.Mutex
	saved   map[string]savedSecret
	changed chan struct{}
}

type savedSecret struct {
	Secret
	origin Origin
}

// OpenVault reads the saved secrets of the installation.
func OpenVault(cfg *Config) (*Vault, error) {
	shared := cfg.DatabaseURL.Configured()
	if shared && cfg.SecretStore == "keyring" {
		return nil, errors.New("a cluster keeps its secrets in files that all its machines read; set BDX_SECRET_STORE=file")
	}
	if err := os.MkdirAll(cfg.SecretsFolder(), 0o700); err != nil {
		return nil, fmt.Errorf("cannot use the folder for secrets: %w", err)
	}
	v := &Vault{
		path: filepath.Join(cfg.SecretsFolder(), "secrets.json"), shared: shared, useKeyring: !shared && usesKeyring(cfg), scrubber: cfg.Scrubber,
		configured: map[string]Secret{}, file: map[string]string{}, saved: map[string]savedSecret{}, changed: make(chan struct{}),
	}
	for _, s := range settingsOf(reflect.ValueOf(cfg).Elem(), "") {
		if secret, ok := s.field.Interface().(Secret); ok && secret.Configured() {
			v.configured[s.key] = secret
		}
	}
	if err := v.reload(); err != nil {
		return nil, err
	}
	return v, nil
}

// reload makes the file's secrets the ones in force. Hold saving, once v is shared.
func (v *Vault) reload() error {
	text, err := ReadText(v.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", v.path, err)
	}
	var file map[string]string
	if json.Unmarshal([]byte(text), &file) != nil || file == nil {
		return fmt.Errorf("%s is damaged; restore it, or delete it and save the secrets again", v.path)
	}
	if maps.Equal(file, v.file) {
		return nil
	}
	v.file = file
	v.change(func() {
		clear(v.saved)
		for name, value := range file {
			v.saved[name] = v.load(name, value)
		}
	})
	return nil
}

// change alters the secrets in force, and says so.
func (v *Vault) change(alter func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	alter()
	close(v.changed)
	v.changed = make(chan struct{})
}

// usesKeyring keeps scratch installations out of the keyring: unless told
// otherwise, only the one in the account's usual data folder uses it.
func usesKeyring(cfg *Config) bool {
	if cfg.SecretStore != "auto" {
		return cfg.SecretStore == "keyring"
	}
	account, err := user.Current()
	usual, _ := defaultDataDir()
	return err == nil && cfg.DataDir == usual && strings.HasPrefix(usual, account.HomeDir+"/.")
}

func (v *Vault) load(name, value string) savedSecret {
	if value != "" {
		v.scrubber.Add(value)
		return savedSecret{NewSecret(value), FromFile}
	}
	// A keyring that is locked at the start may be open when the secret is needed.
	var mu sync.Mutex
	read := func() (_ string, err error) {
		mu.Lock()
		defer mu.Unlock()
		if value == "" {
			if value, err = keyring.Get(v.service(), name); err != nil {
				return "", fmt.Errorf("cannot read %s from the keyring (%w); unlock it, or save the secret again", name, err)
			}
			v.scrubber.Add(value)
		}
		return value, nil
	}
	go read() //nolint:errcheck // only so that the scrubber learns it early
	return savedSecret{Secret{read: read}, FromKeyring}
}

func (v *Vault) service() string { return "bdx " + filepath.Dir(v.path) }

// Get returns the secret in force under name, which may be unconfigured.
func (v *Vault) Get(name string) Secret { return v.find(name).Secret }

// Origin says where the secret in force under name comes from.
func (v *Vault) Origin(name string) Origin { return v.find(name).origin }

func (v *Vault) find(name string) savedSecret {
	if secret, ok := v.configured[name]; ok {
		return savedSecret{secret, FromConfiguration}
	}
	v.refresh()
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.saved[name]
}

// Changed returns a channel that is closed by the next Save. Take it first,
// then read the secrets.
func (v *Vault) Changed() <-chan struct{} {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.changed
}

// Save durably replaces a secret; a blank value deletes it. The error is a
// RefusedError if the value is unfit, or a setting would outrank it.
func (v *Vault) Save(name, value string) error {
	value = strings.TrimSpace(value)
	switch {
	case v.Origin(name) == FromConfiguration:
		return RefusedError(name + " is set in the configuration, which outranks a saved value; change it there")
	case value != "" && (len(value) < minSaved || len(value) > maxSaved || StripControls(value) != value || strings.Contains(value, "\n")):
		return RefusedError(fmt.Sprintf("a secret must be one line of %d to %d characters", minSaved, maxSaved))
	}
	v.scrubber.Add(value)
	v.saving.Lock()
	defer v.saving.Unlock()
	if v.shared {
		lock := flock.New(v.path + ".lock")
		defer lock.Close()
		if err := errors.Join(lock.Lock(), v.reload()); err != nil {
			return fmt.Errorf("save %s: %w", name, err)
		}
	}

	file, next := maps.Clone(v.file), savedSecret{Secret: NewSecret(value)}
	switch {
	case value == "":
		delete(file, name)
	case v.useKeyring && keyring.Set(v.service(), name, value) == nil:
		file[name], next.origin = "", FromKeyring
	default:
		file[name], next.origin = value, FromFile
	}
	encoded, _ := json.MarshalIndent(file, "", "  ") // strings always encode
	if err := ReplaceFile(v.path, append(encoded, '\n')); err != nil {
		return fmt.Errorf("save %s: %w", name, err)
	}
	if was, ok := v.file[name]; ok && was == "" && next.origin != FromKeyring {
		_ = keyring.Delete(v.service(), name) // nothing refers to it any more
	}
	v.file = file
	v.change(func() { v.saved[name] = next })
	return nil
}
