package fakechat

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// appPatience bounds a wait for bdx. The services allow three seconds, which a
// busy test machine may not keep to; tests hold a command back instead.
const appPatience = 90 * time.Second

// App is a chat service that sends commands and clicks to bdx.
type App interface {
	// Env holds the settings that connect bdx to the service.
	Env() []string
	Command(user, line string) Event
	Click(user, value string) Event
	// Deliver sends an event, again if need be, and returns the reply in its
	// acknowledgement; "" if that leaves the reply for later.
	Deliver(Event) (string, error)
	// Later waits for the reply that follows an acknowledgement.
	Later(Event) (string, error)
	// Drop cuts the WebSocket, without a word.
	Drop()
	// Faults lists what bdx has sent that the real service would refuse.
	Faults() []string
	Close()
}

// Event is one command or click.
type Event struct {
	ID      string
	click   bool
	payload any
}

// Converse delivers an event and returns its reply, whenever that comes.
func Converse(app App, e Event) (string, error) {
	reply, err := app.Deliver(e)
	if err != nil || reply != "" {
		return reply, err
	}
	return app.Later(e)
}

// appServer is what the two services have in common.
type appServer struct {
	*httptest.Server
	Mux *http.ServeMux
	// inbound is the address of bdx's listener; if "", events go by WebSocket.
	inbound string

	mu     sync.Mutex
	conn   *websocket.Conn
	boxes  map[string]chan string
	faults []string
}

func newAppServer(inbound string) *appServer {
	mux := http.NewServeMux()
	return &appServer{Server: httptest.NewServer(mux), Mux: mux, inbound: inbound, boxes: map[string]chan string{}}
}

func (s *appServer) Later(e Event) (string, error) { return s.receive("later " + e.ID) }

func (s *appServer) Drop() { s.attach(nil) }

func (s *appServer) Close() {
	s.Drop()
	s.Server.Close()
}

func (s *appServer) Faults() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.faults)
}

// sound reports whether err is nil, and otherwise records it as a fault.
func (s *appServer) sound(err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.faults = append(s.faults, err.Error())
	}
	return err == nil
}

// box returns the queue of what bdx has sent under a name.
func (s *appServer) box(name string) chan string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.boxes[name] == nil {
		s.boxes[name] = make(chan string, 16)
	}
	return s.boxes[name]
}

func (s *appServer) receive(name string) (string, error) {
	select {
	case text := <-s.box(name):
		return text, nil
	case <-time.After(appPatience):
		return "", fmt.Errorf("bdx sent no %s; faults: %q", name, s.Faults())
	}
}

func (s *appServer) attach(conn *websocket.Conn) {
	s.mu.Lock()
	old := s.conn
	s.conn = conn
	s.mu.Unlock()
	if old != nil {
		_ = old.CloseNow() // it may be closed already
	}
}

func (s *appServer) detach(conn *websocket.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == conn {
		s.conn = nil
	}
}

// socket waits until bdx is connected.
func (s *appServer) socket() (conn *websocket.Conn, err error) {
	err = s.until("connect", func() bool { conn = s.conn; return conn != nil })
	return conn, err
}

// until waits for a condition on what mu guards.
func (s *appServer) until(what string, met func() bool) error {
	for deadline := time.Now().Add(appPatience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		s.mu.Lock()
		ok := met()
		s.mu.Unlock()
		if ok {
			return nil
		}
	}
	return errors.New("bdx did not " + what)
}

func (s *appServer) socketURL() string { return "ws" + strings.TrimPrefix(s.URL, "http") + "/socket" }

// post returns the body of the listener's answer, which must be a 200.
func (s *appServer) post(path, body string, header http.Header) ([]byte, error) {
	req, err := http.NewRequest(http.MethodPost, s.inbound+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header, req.Close = header, true
	res, err := (&http.Client{Timeout: appPatience}).Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("bdx answered %s: %s", res.Status, answer)
	}
	return answer, err
}
