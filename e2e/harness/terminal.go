package harness

import (
	"bytes"
	"context"
	endian "encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/coder/websocket"

	"bdx/models"
	"bdx/server/api"
)

// OpenShell asks for a shell, approves it, and returns it once it has started or
// been refused.
func (s *Server) OpenShell(ctx context.Context, in api.TerminalInput) (models.Terminal, error) {
	var asked api.TerminalEnvelope
	if err := s.Client.Do(ctx, http.MethodPost, "/api/terminals", in, &asked); err != nil {
		return models.Terminal{}, err
	}
	if err := s.Client.Do(ctx, http.MethodPost, "/api/approvals/"+asked.Approval.ID+"/approve", nil, new(json.RawMessage)); err != nil {
		return models.Terminal{}, err
	}
	return s.AwaitTerminal(ctx, asked.Terminal.ID, func(t models.Terminal) bool { return t.Attachable() || t.Ended() })
}

// AwaitTerminal returns a terminal once it is as wanted.
func (s *Server) AwaitTerminal(ctx context.Context, id string, wanted func(models.Terminal) bool) (t models.Terminal, err error) {
	err = Until(func() error {
		var now api.TerminalEnvelope
		if err := s.Client.Do(ctx, http.MethodGet, "/api/terminals/"+id, nil, &now); err != nil {
			return err
		}
		if t = now.Terminal; !wanted(t) {
			return fmt.Errorf("the terminal is still %+v", t)
		}
		return nil
	})
	return t, err
}

// Viewer is a socket on a terminal, used as the page uses it.
type Viewer struct {
	*websocket.Conn
	// Offset is the end of the output so far, and Received how much of it came.
	Offset, Received int64
}

// Attach opens a terminal's socket, as the admin unless header is given.
func (s *Server) Attach(ctx context.Context, id string, offset int64, header http.Header) (*Viewer, error) {
	if header == nil {
		header = http.Header{"Authorization": {"Bearer " + s.Token}}
	}
	address := fmt.Sprintf("%s/api/terminals/%s/socket?offset=%d", s.URL, id, offset)
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPHeader: header})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(1 << 20)
	return &Viewer{Conn: conn, Offset: offset}, nil
}

// Type sends keys.
func (v *Viewer) Type(ctx context.Context, keys string) error {
	return v.Write(ctx, websocket.MessageBinary, []byte(keys))
}

// Control sends a size, or says what has been shown.
func (v *Viewer) Control(ctx context.Context, control api.TerminalControl) error {
	message, _ := json.Marshal(control) // numbers always encode
	return v.Write(ctx, websocket.MessageText, message)
}

// Expect reads until the output holds text, and returns the end of what it read.
func (v *Viewer) Expect(ctx context.Context, text string) (string, error) {
	const kept = 64 << 10
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	var seen []byte
	for !bytes.Contains(seen, []byte(text)) {
		_, message, err := v.Read(ctx)
		if err != nil {
			return string(seen), fmt.Errorf("no %q after %q: %w", text, seen[max(len(seen)-500, 0):], err)
		}
		output := message[api.TerminalHeader:]
		v.Offset, v.Received = int64(endian.BigEndian.Uint64(message)), v.Received+int64(len(output))
		seen = append(seen[max(len(seen)-kept, 0):], output...)
		_ = v.Control(ctx, api.TerminalControl{Shown: 1}) // the next read tells of a closed socket
	}
	return string(seen), nil
}

// KillTerminal kills a terminal, which would outlive the server, and waits for its end.
func (s *Server) KillTerminal(ctx context.Context, id string) error {
	if err := s.Client.Do(ctx, http.MethodPost, "/api/terminals/"+id+"/kill", nil, new(json.RawMessage)); err != nil {
		return err
	}
	_, err := s.AwaitTerminal(ctx, id, models.Terminal.Ended)
	return err
}
