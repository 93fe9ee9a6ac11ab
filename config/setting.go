package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	envPrefix  = "BDX_"
	fileSuffix = "_file"
)

// setting is one tagged field, with the names it goes by.
type setting struct {
	key   string // dotted, from the struct that settingsOf was given
	env   string
	tag   reflect.StructTag
	field reflect.Value
}

// settingsOf lists the settings of a struct and of its sections.
func settingsOf(section reflect.Value, prefix string) []setting {
	var all []setting
	for field, value := range section.Fields() {
		name := field.Tag.Get("key")
		if name == "" {
			continue
		}
		key := prefix + name
		if isSection(field.Type) {
			all = append(all, settingsOf(value, key+".")...)
			continue
		}
		env := field.Tag.Get("env")
		if env == "" {
			env = envPrefix + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
		}
		all = append(all, setting{key: key, env: env, tag: field.Tag, field: value})
	}
	return all
}

func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).Tag.Get("key") != ""
}

// hasFileForm reports whether a file can hold the value instead.
func (s setting) hasFileForm() bool {
	t := s.field.Type()
	return t == reflect.TypeFor[Secret]() || t == reflect.TypeFor[Document]()
}

// variables maps each YAML key of the settings to its environment variable.
func variables(settings []setting) map[string]string {
	names := make(map[string]string, len(settings))
	for _, s := range settings {
		names[s.key] = s.env
		if s.hasFileForm() {
			names[s.key+fileSuffix] = s.env + strings.ToUpper(fileSuffix)
		}
	}
	return names
}

func flagName(key string) string {
	return strings.NewReplacer(".", "-", "_", "-").Replace(key)
}

// errUnknown reports a misspelt name along with the nearest valid one.
func errUnknown(name string, valid []string) error {
	slices.Sort(valid)
	nearest := slices.MinFunc(valid, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
	return fmt.Errorf("%s is not a setting; did you mean %s?", name, nearest)
}
