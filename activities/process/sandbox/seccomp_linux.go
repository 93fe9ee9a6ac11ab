package sandbox

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's seccomp_data, on a little-endian machine.
const (
	fieldCall = 0
	fieldArch = 4
	fieldArg0 = 16
	fieldArg1 = 24
)

const (
	wholeWord  = 1<<32 - 1
	x32Bit     = 1 << 30 // marks a second numbering of calls on amd64
	socketType = 0xf     // without the flags that share its argument
)

var auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// match holds when a field of a system call, masked, has the value.
type match struct{ field, mask, value uint32 }

func call(number uint32) match { return match{fieldCall, wholeWord, number} }

// refusals lists the system calls that lead out of the sandbox where Landlock
// does not look. A call is refused when all the matches of one entry hold.
func refusals(abi int) [][]match {
	refused := [][]match{
		{{fieldCall, x32Bit, x32Bit}},
		{call(unix.SYS_IOCTL), {fieldArg1, wholeWord, unix.TIOCSTI}},
		{call(unix.SYS_IOCTL), {fieldArg1, wholeWord, unix.TIOCLINUX}},
		{call(unix.SYS_KEYCTL)}, {call(unix.SYS_ADD_KEY)}, {call(unix.SYS_REQUEST_KEY)},
	}
	if abi >= abiUnixSockets {
		return refused
	}
	return append(refused,
		[]match{call(unix.SYS_SOCKET), {fieldArg0, wholeWord, unix.AF_UNIX}},
		// Half of a datagram pair can send to any address; so can a raw one.
		[]match{call(unix.SYS_SOCKETPAIR), {fieldArg1, socketType, unix.SOCK_DGRAM}},
		[]match{call(unix.SYS_SOCKETPAIR), {fieldArg1, socketType, unix.SOCK_RAW}},
		[]match{call(unix.SYS_IO_URING_SETUP)}, // it opens sockets unseen
	)
}

// filterCalls makes the refusals fail with EPERM in the calling thread and its
// children.
func filterCalls(abi int) error {
	arch, ok := auditArch[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("there is no system call filter for %s", runtime.GOARCH)
	}
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		and     = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	)
	refuse := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	program := []unix.SockFilter{{Code: load, K: fieldArch}, {Code: ifEqual, K: arch, Jt: 1}, refuse}
	for _, matches := range refusals(abi) {
		rule := []unix.SockFilter{refuse}
		for _, m := range slices.Backward(matches) {
			rule = append([]unix.SockFilter{
				{Code: load, K: m.field}, {Code: and, K: m.mask}, {Code: ifEqual, K: m.value, Jf: uint8(len(rule))},
			}, rule...)
		}
		program = append(program, rule...)
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})

	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return fmt.Errorf("filter system calls: %w", errno)
	}
	return nil
}
