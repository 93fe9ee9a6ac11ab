package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
)

// DecodeStrict decodes one JSON value into v. An unknown field, a value of the
// wrong type or broken JSON gives a BadRequest error that names the cause.
func DecodeStrict(raw []byte, v any) error {
	raw = bytes.TrimPrefix(raw, []byte("\ufeff"))
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.DisallowUnknownFields()
	err := dec.Decode(v)
	if err == nil {
		if len(bytes.TrimSpace(raw[dec.InputOffset():])) > 0 {
			return Errorf(BadRequest, "not valid JSON: more text follows the value")
		}
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return Errorf(BadRequest, "the JSON must be %s", kindName(wrong.Type))
		}
		return Errorf(BadRequest, "%s must be %s", wrong.Field, kindName(wrong.Type))
	}
	if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return Errorf(BadRequest, "unknown field %.80s", field)
	}
	return Errorf(BadRequest, "not valid JSON: %v", err)
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
