package process

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

// Command is the first argument with which a keeper is started.
const Command = "keeper"

// serverFD is where a keeper finds its connection to the server.
const serverFD = 3

// Main is the whole life of a keeper. It does not return.
func Main() {
	if err := awaitOrder(); err != nil {
		fmt.Fprintln(os.Stderr, "bdx keeper:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func awaitOrder() error {
	file := os.NewFile(serverFD, "server")
	server, err := unixConn(file)
	if err != nil {
		return errors.New("only bdx itself can start a keeper")
	}
	file.Close()
	k, err := newKeeper()
	if err != nil {
		writeAnswer(server, err)
		return err
	}
	o, err := receive(server)
	if errors.Is(err, io.EOF) {
		return nil // the server left without using its spare
	} else if err != nil {
		return err
	}
	return k.keep(o, func(err error) {
		writeAnswer(server, err)
		server.Close()
	})
}

// receive reads the order, and the folder's lock that comes before it. The lock
// is never closed: this process holds it until it ends.
func receive(server *net.UnixConn) (order, error) {
	var o order
	_, rights, _, _, err := server.ReadMsgUnix(make([]byte, 1), make([]byte, syscall.CmsgSpace(4)))
	if err != nil {
		return o, err
	}
	if rights == 0 {
		return o, io.EOF
	}
	return o, gob.NewDecoder(server).Decode(&o)
}
