package config

import (
	"os"
	"strings"
	"time"
)

// LocalZone returns the IANA name of this machine's time zone, which package
// time does not give, or "UTC" if it has none.
func LocalZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, after, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = after
	}
	if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
		return zone.String()
	}
	return "UTC"
}
