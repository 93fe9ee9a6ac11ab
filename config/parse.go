package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// parse sets a plain field from text, within the limits of its tags.
func parse(field reflect.Value, tag reflect.StructTag, text string) (err error) {
	switch target := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	case *string:
		*target, err = parseString(text, tag)
	case *bool:
		*target, err = parseBool(text)
	case *int:
		*target, err = parseBounded(text, tag, strconv.Atoi, "a whole number")
	case *float64:
		*target, err = parseBounded(text, tag, parseFinite, "a number")
	case *time.Duration:
		*target, err = parseBounded(text, tag, time.ParseDuration, "a duration such as 90s, 15m or 4h")
	default:
		err = fmt.Errorf("a setting cannot have the type %s", field.Type())
	}
	return err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func parseFinite(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, strconv.ErrRange
	}
	return n, err
}

func parseBounded[T cmp.Ordered](text string, tag reflect.StructTag, parse func(string) (T, error), want string) (T, error) {
	value, err := parse(text)
	if err != nil {
		return value, fmt.Errorf("%q is not %s", text, want)
	}
	if least, err := parse(tag.Get("min")); err == nil && value < least {
		return value, fmt.Errorf("%s is below the minimum, %v", text, least)
	}
	if most, err := parse(tag.Get("max")); err == nil && value > most {
		return value, fmt.Errorf("%s is above the maximum, %v", text, most)
	}
	return value, nil
}

func parseString(text string, tag reflect.StructTag) (string, error) {
	if words := strings.Fields(tag.Get("oneof")); len(words) > 0 {
		word := strings.ToLower(text)
		if !slices.Contains(words, word) {
			return "", fmt.Errorf("%q is not one of %s", text, strings.Join(words, ", "))
		}
		return word, nil
	}
	switch tag.Get("as") {
	case "path":
		return expandPath(text)
	case "program": // a bare name is left for a search of PATH
		if strings.Contains(text, "/") {
			return expandPath(text)
		}
	case "address":
		return text, checkAddress(text)
	case "url":
		return parseURL(text)
	case "glob":
		if _, err := path.Match(text, ""); err != nil {
			return "", fmt.Errorf("%q: %w", text, err)
		}
	}
	return text, nil
}

func checkAddress(text string) error {
	_, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not host:port, such as 127.0.0.1:8420", text)
	}
	return nil
}

// parseURL returns a base URL with no trailing slash. Its error leaves the
// text out, since that may hold a password.
func parseURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" ||
		u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("want an http:// or https:// address with no user, query or fragment")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}
