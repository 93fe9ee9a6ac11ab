//go:build !linux

package ledger

import "syscall"

// diesWithUs asks for nothing, as only Linux can end a child with its parent.
var diesWithUs *syscall.SysProcAttr
