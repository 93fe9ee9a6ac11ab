package config

import (
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Document is a setting that its user parses: JSON in a variable or a file, or
// a mapping in the YAML file. A broken one does not stop the start.
type Document struct {
	json []byte
	err  error
}

// JSON returns the document as unchecked JSON, empty when it is not set. The
// error says why a configured one could not be read.
func (d Document) JSON() ([]byte, error) { return d.json, d.err }

func newDocument(raw any) Document {
	if text, err := scalar(raw); err == nil {
		return Document{json: []byte(text)}
	}
	encoded, err := toJSON(raw.(*yaml.Node))
	if err != nil {
		return Document{err: fmt.Errorf("unusable YAML mapping: %w", err)}
	}
	return Document{json: encoded}
}

func toJSON(node *yaml.Node) ([]byte, error) {
	var value map[string]any
	if err := node.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
