package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

var systemFolders = []string{
	"/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/Library/Apple", "/Library/Developer",
	"/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app", "/opt/homebrew", "/opt/local", "/nix/store",
	"/private/etc", "/private/var/db/timezone", "/private/var/select", "/private/var/run/resolv.conf",
}

// baseProfile allows what any program needs: children, the network, name
// resolution and certificate checks.
const baseProfile = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/"))
(allow file-read* file-write* file-ioctl (subpath "/dev/fd") (literal "/dev/null") (literal "/dev/zero")
  (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/tty"))
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// StartEnclosed fails, as macOS has no way to honour [Policy.OwnDevices].
func StartEnclosed(*exec.Cmd) error { return errors.ErrUnsupported }

// start passes the paths as parameters, so that none is read as profile text.
func (p *Policy) start(cmd *exec.Cmd) error {
	var profile strings.Builder
	profile.WriteString(baseProfile)
	args := []string{sandboxExec}
	for i, path := range slices.Concat(p.Read, p.Write) {
		operations := "file-read* file-map-executable"
		if i >= len(p.Read) {
			operations += " file-write* file-ioctl network-bind network-outbound"
		}
		fmt.Fprintf(&profile, "(allow %s (subpath (param \"P%d\")))\n", operations, i)
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, resolve(path)))
	}
	cmd.Args = slices.Concat(args, []string{"-p", profile.String(), "--", cmd.Path}, cmd.Args[1:])
	cmd.Path = sandboxExec
	return cmd.Start()
}
