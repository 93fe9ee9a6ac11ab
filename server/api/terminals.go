package api

import (
	"context"
	"io"

	"github.com/coder/websocket"

	"bdx/models"
)

// TerminalInput asks for a shell.
type TerminalInput struct {
	// Host names a `bdx host`; empty means the server's own machine.
	Host string `json:"host,omitempty"`
	Dir  string `json:"dir"`
}

// TerminalEnvelope is a terminal, and its approval while that is pending.
type TerminalEnvelope struct {
	Terminal models.Terminal  `json:"terminal"`
	Approval *models.Approval `json:"approval,omitempty"`
}

// Terminals is a page of terminals, and where new ones can be opened.
type Terminals struct {
	Terminals []models.Terminal     `json:"terminals"`
	Total     int                   `json:"total"`
	Offset    int                   `json:"offset"`
	Hosts     []models.TerminalHost `json:"hosts"`
	// Enabled means that the server has BDX_OS_EXEC=1.
	Enabled bool `json:"enabled"`
}

// TerminalControl is a text message from a viewer; a binary one is keys.
type TerminalControl struct {
	// Shown counts the further messages of output that the viewer has dealt with.
	Shown int    `json:"shown,omitempty"`
	Rows  uint16 `json:"rows,omitempty"`
	Cols  uint16 `json:"cols,omitempty"`
}

// TerminalHeader is the length of what precedes the output in a message to a
// viewer: eight bytes, big-endian, of the offset after it, and a byte that is 1
// for a replay.
const TerminalHeader = 9

// MaxTerminalSize bounds a terminal's rows, and its columns.
const MaxTerminalSize = 1000

// RelayLink makes a host's socket a byte stream, which ends with ctx.
func RelayLink(ctx context.Context, conn *websocket.Conn) io.ReadWriteCloser {
	return relayLink{websocket.NetConn(ctx, conn, websocket.MessageBinary), conn}
}

type relayLink struct {
	io.ReadWriter
	conn *websocket.Conn
}

// Close does not wait for the other end, which may have gone silent.
func (l relayLink) Close() error { return l.conn.CloseNow() }
