package server

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/coder/websocket"
	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

const (
	// viewerWindow is how many messages of output a viewer may have yet to show.
	// It bounds what waits in any buffer between a terminal and a screen.
	viewerWindow = 16
	// maxViewerMessage bounds one message from a viewer.
	maxViewerMessage = 64 << 10
	// pingEvery keeps proxies from closing an idle socket, and finds dead ones.
	pingEvery = 15 * time.Second
)

// socket adds a WebSocket route. An error from serve is shown if it comes before
// the upgrade. The request's context ends when its caller's rights do.
func (s *Server) socket(r *gin.RouterGroup, pattern, summary string, serve func(*gin.Context) error) {
	s.handle(r, pattern, endpoint{summary: summary, mediaType: "application/octet-stream"}, func(c *gin.Context) {
		if !c.IsWebsocket() {
			s.fail(c, models.Errorf(models.BadRequest, "this route is a WebSocket"))
		} else if err := serve(c); err != nil && !c.Writer.Written() {
			s.fail(c, err)
		}
	})
}

func (s *Server) upgrade(c *gin.Context) (*websocket.Conn, error) {
	return websocket.Accept(c.Writer, c.Request, &websocket.AcceptOptions{OriginPatterns: []string{s.Commands.Origin}})
}

func (s *Server) relayHost(c *gin.Context) error {
	ctx := c.Request.Context()
	serve, err := s.Commands.AdmitHost(ctx, caller(c), c.Param("name"))
	if err != nil {
		return err
	}
	conn, err := s.upgrade(c)
	if err != nil {
		return err
	}
	return serve(api.RelayLink(ctx, conn))
}

// viewTerminal joins a socket to a terminal. It closes normally only once the
// terminal has ended; after any other close, a viewer should resume.
func (s *Server) viewTerminal(c *gin.Context) error {
	offset, err := strconv.ParseUint(cmp.Or(c.Query("offset"), "0"), 10, 63)
	if err != nil {
		return models.Errorf(models.BadRequest, "offset must be a number of bytes")
	}
	ctx, hangUp := context.WithCancel(c.Request.Context())
	defer hangUp()
	stream, err := s.Commands.AttachTerminal(ctx, caller(c), c.Param("terminalId"), int64(offset))
	if err != nil {
		return err
	}
	conn, err := s.upgrade(c)
	if err != nil {
		return err
	}
	defer conn.CloseNow() //nolint:errcheck // it may be closed already
	conn.SetReadLimit(maxViewerMessage)

	v := viewer{conn: conn, stream: stream, unshown: make(chan struct{}, viewerWindow)}
	for _, part := range []func(context.Context){v.readInput, v.ping} {
		go func() {
			defer hangUp()
			part(ctx)
		}()
	}
	if err := v.writeOutput(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return conn.Close(websocket.StatusNormalClosure, "the terminal has ended")
}

// viewer is one socket on a terminal.
type viewer struct {
	conn    *websocket.Conn
	stream  models.TerminalStream
	unshown chan struct{} // a value for each message sent and not yet shown
}

func (v viewer) writeOutput(ctx context.Context) error {
	var message []byte
	for {
		out, err := v.stream.Receive()
		if err != nil {
			return err
		}
		select {
		case v.unshown <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		var replay byte
		if out.Replay {
			replay = 1
		}
		message = append(append(binary.BigEndian.AppendUint64(message[:0], uint64(out.End)), replay), out.Data...)
		if v.conn.Write(ctx, websocket.MessageBinary, message) != nil {
			return io.ErrClosedPipe
		}
	}
}

func (v viewer) readInput(ctx context.Context) {
	for {
		kind, data, err := v.conn.Read(ctx)
		if err != nil {
			return
		}
		in := models.TerminalInput{Keys: data}
		if kind == websocket.MessageText {
			var control api.TerminalControl
			if json.Unmarshal(data, &control) != nil || control.Shown > len(v.unshown) || max(control.Rows, control.Cols) > api.MaxTerminalSize {
				_ = v.conn.Close(websocket.StatusInvalidFramePayloadData, "a text message must give shown, or rows and cols, within their limits")
				return
			}
			for range control.Shown {
				<-v.unshown
			}
			in = models.TerminalInput{Rows: control.Rows, Cols: control.Cols}
		}
		if (len(in.Keys) > 0 || in.Rows > 0) && v.stream.Send(in) != nil {
			return
		}
	}
}

func (v viewer) ping(ctx context.Context) {
	for err := error(nil); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
		limited, cancel := context.WithTimeout(ctx, ioTimeout)
		err = v.conn.Ping(limited)
		cancel()
	}
}
