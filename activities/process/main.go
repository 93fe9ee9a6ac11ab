package process

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

// Command is the only argument with which a keeper is started. Any program
// that imports this package becomes one when it is given it.
const Command = "keeper"

// serverFD is where a keeper finds its connection to the server.
const serverFD = 3

// A keeper takes over here, rather than in main, so that the rest of the program
// is never initialised: that would multiply its memory and its time to start.
// For the same reason this package imports little; a test holds it to that.
func init() {
	if len(os.Args) == 2 && os.Args[1] == Command {
		go live() // off the main thread, to which init is tied
		select {}
	}
}

// live is the whole life of a keeper. It does not return.
func live() {
	if err := awaitOrder(); err != nil {
		fmt.Fprintln(os.Stderr, "bdx keeper:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func awaitOrder() error {
	if _, err := syscall.Getsockname(serverFD); err != nil {
		return errors.New("only bdx itself can start a keeper")
	}
	syscall.CloseOnExec(serverFD)
	server := os.NewFile(serverFD, "server")
	k, err := newKeeper()
	if err != nil {
		writeAnswer(server, err)
		return err
	}
	warmUp(k.record)

	// The server sends a blank order at once, to have its types learnt early.
	var blank, o order
	orders := gob.NewDecoder(&lockReceiver{server})
	if err := errors.Join(orders.Decode(&blank), orders.Decode(&o)); errors.Is(err, io.EOF) {
		return nil // the server left without using its spare
	} else if err != nil {
		return err
	}
	return k.keep(o, func(err error) {
		writeAnswer(server, err)
		server.Close()
	})
}

// warmUp does, while nobody waits, what Go puts off until its first use.
func warmUp(r record) {
	_, _ = json.Marshal(r)
	_, _ = os.FindProcess(os.Getpid())
}

// lockReceiver reads from the server, and takes in the folder's lock when it
// comes with an order. This process then holds it until it ends.
type lockReceiver struct{ server *os.File }

func (r *lockReceiver) Read(buf []byte) (n int, err error) {
	raw, err := r.server.SyscallConn()
	if err != nil {
		return 0, err
	}
	control, size := make([]byte, syscall.CmsgSpace(4)), 0
	waitErr := raw.Read(func(fd uintptr) bool {
		n, size, _, _, err = syscall.Recvmsg(int(fd), buf, control, 0)
		return !errors.Is(err, syscall.EAGAIN)
	})
	if err := errors.Join(waitErr, err); err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	for _, message := range messages {
		var locks []int
		locks, err = syscall.ParseUnixRights(&message)
		for _, lock := range locks {
			syscall.CloseOnExec(lock)
		}
	}
	return n, err
}
