// Package loopback reserves ports for servers that start late, or go down and
// come back.
package loopback

import (
	"errors"
	"net"
	"time"
)

// Port is a loopback port that the system hands to nobody else. It refuses
// connections until a server listens on Address.
type Port struct {
	Address string

	near, far net.Conn
}

// Reserve picks a free port and holds it with an idle connection, which keeps
// the system from choosing it again but does not stand in a listener's way.
func Reserve() (*Port, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer hangUp(listener)
	p := &Port{Address: listener.Addr().String()}
	if p.far, err = net.Dial("tcp", p.Address); err != nil {
		return nil, err
	}
	if p.near, err = listener.Accept(); err != nil {
		return nil, errors.Join(err, p.far.Close())
	}
	return p, nil
}

// Release gives the port back.
func (p *Port) Release() {
	_ = p.far.Close() // fails only if it is released already
	_ = p.near.Close()
}

// hangUp closes a listener and waits until it is gone: a child process that is
// just being started holds a copy of it for a moment.
func hangUp(listener net.Listener) {
	if listener.Close() != nil {
		return // it was closed already
	}
	for range 1000 {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			return
		}
		_ = conn.Close()
		time.Sleep(5 * time.Millisecond)
	}
}
