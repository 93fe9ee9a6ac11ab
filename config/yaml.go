package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML returns the root of a document. Values stay nodes because Viper's
// own reader lower-cases user-chosen names and turns a secret such as 0123
// into a number.
func parseYAML(text string) (*yaml.Node, error) {
	var document yaml.Node
	documents := yaml.NewDecoder(strings.NewReader(text))
	if err := documents.Decode(&document); errors.Is(err, io.EOF) {
		return &document, nil
	} else if err != nil {
		return nil, err
	}
	var second any
	if err := documents.Decode(&second); second != nil || (err != nil && !errors.Is(err, io.EOF)) {
		return nil, errors.New("it holds more than one YAML document; remove the --- between them")
	}
	return document.Content[0], nil
}

// entries returns a mapping's values by name, with aliases and merges resolved.
func entries(node *yaml.Node) (map[string]*yaml.Node, error) {
	if node.IsZero() || isNull(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: want lines of the form name: value", node.Line)
	}
	var decoded map[string]yaml.Node
	if err := node.Decode(&decoded); err != nil {
		return nil, err
	}
	byName := make(map[string]*yaml.Node, len(decoded))
	for name, value := range decoded {
		byName[name] = resolve(&value)
	}
	return byName, nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// flatten returns the node of each setting found under node, by dotted key,
// and an error for whatever is not a setting.
func flatten(node *yaml.Node, settings []setting, prefix string) (map[string]any, []error) {
	children, err := entries(node)
	if err != nil {
		return nil, []error{err}
	}
	keys := slices.Collect(maps.Keys(variables(settings)))
	values := map[string]any{}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(children)) {
		child, key := children[name], prefix+strings.ToLower(name)
		switch {
		case slices.Contains(keys, key):
			if !isNull(child) {
				values[key] = child
			}
		case slices.ContainsFunc(keys, func(k string) bool { return strings.HasPrefix(k, key+".") }):
			nested, errs := flatten(child, settings, key+".")
			maps.Copy(values, nested)
			problems = append(problems, errs...)
		default:
			problems = append(problems, fmt.Errorf("line %d: %w", child.Line, errUnknown(key, withSections(keys))))
		}
	}
	return values, problems
}

// withSections adds to keys the sections that hold them.
func withSections(keys []string) []string {
	all := slices.Clone(keys)
	for _, key := range keys {
		for i, r := range key {
			if r == '.' {
				all = append(all, key[:i])
			}
		}
	}
	return all
}
