package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"
)

const (
	configKey = "config"
	configEnv = "BDX_CONFIG"
	// testPrefix marks the variables of test harnesses, which are not settings.
	testPrefix = "BDX_TEST_"
)

// Load reads the settings of a server. A flag beats a variable, which beats
// the YAML file. Flags are matched by name (--config, --data-dir, --listen and
// so on), and flags may be nil. The error lists every unknown name and bad value.
func Load(flags *pflag.FlagSet) (*Config, error) {
	return load(flags, false)
}

// LoadClient reads only the settings that locate a server and sign in to it,
// so that a mistake in any other does not stop a client command.
func LoadClient(flags *pflag.FlagSet) (*Config, error) {
	return load(flags, true)
}

func load(flags *pflag.FlagSet, client bool) (*Config, error) {
	cfg := &Config{Scrubber: NewScrubber()}
	settings := settingsOf(reflect.ValueOf(cfg).Elem(), "")
	if client {
		settings = slices.DeleteFunc(settings, func(s setting) bool { return s.tag.Get("client") == "" })
	}
	names := variables(settings)
	names[configKey] = configEnv

	v, err := bind(names, flags)
	if err != nil {
		return nil, err
	}
	path, root, err := readConfigFile(v)
	if err != nil {
		return nil, fmt.Errorf("config file %s: %w", path, err)
	}

	var problems []error
	values, misplaced := flatten(root, settings, "")
	if !client {
		for _, err := range misplaced {
			problems = append(problems, fmt.Errorf("config file %s: %w", path, err))
		}
		problems = append(problems, unknownVariables(slices.Collect(maps.Values(names)))...)
	}
	if err := v.MergeConfigMap(values); err != nil {
		return nil, err
	}
	d := decoder{scrubber: cfg.Scrubber, files: &cfg.Files}
	d.noteFile(path)
	for _, s := range settings {
		if err := d.fill(s, v.Get); err != nil {
			problems = append(problems, fmt.Errorf("%s (%s): %w", s.key, s.env, err))
		}
	}
	d.noteFile(cfg.SecretsDir)
	if cfg.DataDir == "" {
		cfg.DataDir, err = defaultDataDir()
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return cfg, nil
}

// bind returns a Viper that knows the variable and the flag of each key.
func bind(names map[string]string, flags *pflag.FlagSet) (*viper.Viper, error) {
	// Keys arrive flattened, so Viper must not split them at dots again.
	v := viper.NewWithOptions(viper.KeyDelimiter("::"))
	for key, env := range names {
		if err := v.BindEnv(key, env); err != nil {
			return nil, err
		}
		if flags != nil && flags.Changed(flagName(key)) {
			if err := v.BindPFlag(key, flags.Lookup(flagName(key))); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}

// readConfigFile parses the file that the user named, which must exist, or
// else the one in the data folder, which need not.
func readConfigFile(v *viper.Viper) (path string, root *yaml.Node, err error) {
	named := v.GetString(configKey)
	// Without a home folder there is no default file; load reports that later.
	fallback, _ := defaultDataDir()
	dir := cmp.Or(strings.TrimSpace(v.GetString("data_dir")), fallback)
	if named == "" && dir == "" {
		return "", &yaml.Node{}, nil
	}
	path = cmp.Or(named, filepath.Join(dir, "config.yaml"))
	text, err := ReadText(path)
	if err != nil && (named != "" || !errors.Is(err, fs.ErrNotExist)) {
		return path, nil, err
	}
	root, err = parseYAML(text)
	return path, root, err
}

func unknownVariables(valid []string) []error {
	var problems []error
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, envPrefix) && !strings.HasPrefix(name, testPrefix) && !slices.Contains(valid, name) {
			problems = append(problems, errUnknown(name, valid))
		}
	}
	return problems
}
