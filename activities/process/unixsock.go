package process

import (
	"errors"
	"os"
	"syscall"
)

// Sockets are plain files here. Package net is initialised late, after most of
// the program, and a keeper that imported it would pay for all of that.

// openSockets calls open, and keeps the sockets it returns from any child.
func openSockets(open func() ([]int, error)) ([]*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := open()
	if err != nil {
		return nil, err
	}
	var files []*os.File
	for _, fd := range fds {
		syscall.CloseOnExec(fd)
		_ = syscall.SetNonblock(fd, true) // it fails only for a closed one
		files = append(files, os.NewFile(uintptr(fd), "socket"))
	}
	return files, nil
}

func socketPair() ([]*os.File, error) {
	return openSockets(func() ([]int, error) {
		pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
		return pair[:], err
	})
}

// socketAt opens a socket, and joins it to path with connect or listen.
func socketAt(path string, join func(int, syscall.Sockaddr) error) (*os.File, error) {
	files, err := openSockets(func() ([]int, error) {
		fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
		return []int{fd}, err
	})
	if err != nil {
		return nil, err
	}
	if err := join(int(files[0].Fd()), &syscall.SockaddrUnix{Name: path}); err != nil {
		files[0].Close()
		return nil, err
	}
	return files[0], nil
}

func listen(fd int, address syscall.Sockaddr) error {
	if err := syscall.Bind(fd, address); err != nil {
		return err
	}
	return syscall.Listen(fd, syscall.SOMAXCONN)
}

func accept(listener *os.File) (*os.File, error) {
	raw, err := listener.SyscallConn()
	if err != nil {
		return nil, err
	}
	var files []*os.File
	waitErr := raw.Read(func(fd uintptr) bool {
		files, err = openSockets(func() ([]int, error) {
			conn, _, err := syscall.Accept(int(fd))
			return []int{conn}, err
		})
		return !errors.Is(err, syscall.EAGAIN)
	})
	if err := errors.Join(waitErr, err); err != nil {
		return nil, err
	}
	return files[0], nil
}
