package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decoder turns raw values into typed fields. A raw value is a YAML node, or
// whatever a flag or variable gave.
type decoder struct {
	scrubber *Scrubber
	files    *[]string
}

// fill sets one field from the raw values that lookup finds by key.
func (d decoder) fill(s setting, lookup func(key string) any) error {
	if s.hasFileForm() {
		path, err := scalar(lookup(s.key + fileSuffix))
		if err != nil {
			return err
		}
		if path != "" {
			d.fillFromFile(s, path)
			return nil
		}
	}
	raw := lookup(s.key)
	if raw == nil {
		raw = s.tag.Get("default")
	}
	return d.set(s.field, s.tag, raw)
}

// fillFromFile keeps a failure to read for whoever uses the value, so that it
// disables one feature rather than the server.
func (d decoder) fillFromFile(s setting, path string) {
	d.noteFile(path)
	text, err := ReadText(path)
	if err != nil {
		err = fmt.Errorf("cannot read the file named by %s%s: %w", s.key, fileSuffix, err)
	}
	switch field := s.field.Addr().Interface().(type) {
	case *Document:
		*field = Document{json: []byte(text), err: err}
	case *Secret:
		if err == nil && strings.TrimSpace(text) == "" {
			err = fmt.Errorf("the file named by %s%s is empty", s.key, fileSuffix)
		}
		if *field = NewSecret(text); err != nil {
			*field = Secret{read: func() (string, error) { return "", err }}
		}
		d.scrubber.Add(text)
	}
}

func (d decoder) noteFile(path string) {
	if absolute, err := expandPath(path); err == nil && path != "" {
		*d.files = append(*d.files, absolute)
	}
}

func (d decoder) set(field reflect.Value, tag reflect.StructTag, raw any) error {
	switch {
	case field.Type() == reflect.TypeFor[Document]():
		field.Set(reflect.ValueOf(newDocument(raw)))
		return nil
	case field.Kind() == reflect.Slice:
		return d.setList(field, tag, raw)
	case field.Kind() == reflect.Map:
		return d.setMap(field, tag, raw)
	}
	text, err := scalar(raw)
	if err != nil {
		return err
	}
	if text == "" {
		if text = tag.Get("default"); text == "" {
			return nil
		}
	}
	if field.Type() == reflect.TypeFor[Secret]() {
		field.Set(reflect.ValueOf(NewSecret(text)))
		d.scrubber.Add(text)
		return nil
	}
	return parse(field, tag, text)
}

// setList takes a YAML sequence or comma-separated text.
func (d decoder) setList(field reflect.Value, tag reflect.StructTag, raw any) error {
	items, err := list(raw)
	if err != nil {
		return err
	}
	for _, item := range items {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		element := reflect.New(field.Type().Elem()).Elem()
		if err := d.set(element, tag, item); err != nil {
			return err
		}
		field.Set(reflect.Append(field, element))
	}
	return nil
}

// setMap takes a YAML mapping, which a variable holds as JSON or YAML text.
func (d decoder) setMap(field reflect.Value, tag reflect.StructTag, raw any) (err error) {
	node, ok := raw.(*yaml.Node)
	if !ok {
		if node, err = parseYAML(fmt.Sprint(raw)); err != nil {
			return err
		}
	}
	children, err := entries(node)
	if err != nil {
		return err
	}
	field.Set(reflect.MakeMap(field.Type()))
	for name, child := range children {
		element := reflect.New(field.Type().Elem()).Elem()
		if isSection(element.Type()) {
			err = d.setSection(element, child)
		} else {
			err = d.set(element, tag, child)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		field.SetMapIndex(reflect.ValueOf(name), element)
	}
	return nil
}

func (d decoder) setSection(section reflect.Value, node *yaml.Node) error {
	settings := settingsOf(section, "")
	values, problems := flatten(node, settings, "")
	for _, s := range settings {
		if err := d.fill(s, func(key string) any { return values[key] }); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", s.key, err))
		}
	}
	return errors.Join(problems...)
}

func scalar(raw any) (string, error) {
	node, ok := raw.(*yaml.Node)
	switch {
	case raw == nil || ok && isNull(node):
		return "", nil
	case !ok:
		return strings.TrimSpace(fmt.Sprint(raw)), nil
	case node.Kind != yaml.ScalarNode:
		return "", fmt.Errorf("line %d: want a single value", node.Line)
	}
	return strings.TrimSpace(node.Value), nil
}

func list(raw any) (items []string, err error) {
	if items, ok := raw.([]string); ok {
		return items, nil
	}
	if node, ok := raw.(*yaml.Node); ok && node.Kind == yaml.SequenceNode {
		err = node.Decode(&items)
		return items, err
	}
	text, err := scalar(raw)
	return strings.Split(text, ","), err
}
