package loopback

import (
	"net"
	"net/http"
)

// Server is an HTTP server that can go down, and come back at the same address.
type Server struct {
	port     *Port
	server   *http.Server
	listener net.Listener
}

// Serve starts a server on a free port. Like httptest, it panics if there is none.
func Serve(handler http.Handler) *Server {
	s := &Server{server: &http.Server{Handler: handler}}
	var err error
	if s.port, err = Reserve(); err == nil {
		err = s.Up()
	}
	if err != nil {
		panic(err)
	}
	return s
}

// Origin returns the server's URL, with no path.
func (s *Server) Origin() string { return "http://" + s.port.Address }

// Down makes the server refuse connections. Requests in progress go on.
func (s *Server) Down() {
	hangUp(s.listener)
	s.server.SetKeepAlivesEnabled(false)
}

// Up listens again after Down.
func (s *Server) Up() error {
	listener, err := net.Listen("tcp", s.port.Address)
	if err != nil {
		return err
	}
	s.listener = listener
	s.server.SetKeepAlivesEnabled(true)
	go s.server.Serve(listener) //nolint:errcheck // it ends when the listener closes
	return nil
}

// Close drops the requests in progress and stops the server. It may be called again.
func (s *Server) Close() {
	s.Down()
	_ = s.server.Close() // Down has closed the listener
	s.port.Release()
}
