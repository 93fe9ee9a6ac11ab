package terminal

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"time"

	"github.com/hashicorp/yamux"

	"bdx/activities/process"
	"bdx/models"
)

// A relay is one connection, on which the server opens a stream for each call.
// Each stream has a window of its own, so a slow viewer delays no other.
const (
	// Each end pings the other every heartbeat, and hangs up after silence.
	heartbeat, silence = time.Second, 8 * time.Second
	// leaseTerm is how long a headless job outlives its host's last good ping.
	leaseTerm = silence + 2*heartbeat
	// leaseOver is how long after a relay's end its jobs are certain to be gone:
	// the last ping may take the silence to arrive, and a job the grace to die.
	leaseOver = silence + leaseTerm + process.Grace
)

func relayConfig() *yamux.Config {
	c := yamux.DefaultConfig()
	c.KeepAliveInterval, c.ConnectionWriteTimeout, c.LogOutput = heartbeat, silence, io.Discard
	return c
}

// op is a method of a machine or of a ledger, or the host's description of itself.
type op string

const (
	opDescribe op = "describe"
	opStart    op = "start"
	opStop     op = "stop"
	opWait     op = "wait"
	opAttach   op = "attach"

	opCreateIssue op = "create issue"
	opCloseIssue  op = "close issue"
	opListIssues  op = "list issues"
)

// request opens a stream, and a reply answers it. After that of an attach, the
// server sends models.TerminalInput, and the host further replies.
type request struct {
	Op       op
	Terminal models.Terminal
	Offset   int64
	Ledger   ledgerRequest
}

type reply struct {
	Host    models.TerminalHost
	Outcome outcome
	Output  models.TerminalOutput
	IssueID string
	Issues  []models.Issue

	// At most one of these is set.
	Refusal *models.Error
	Failure string
	Ended   bool
}

func (r reply) with(err error) reply {
	if r.Ended = errors.Is(err, io.EOF); err != nil && !r.Ended && !errors.As(err, &r.Refusal) {
		r.Failure = err.Error()
	}
	return r
}

func (r reply) err() error {
	switch {
	case r.Ended:
		return io.EOF
	case r.Refusal != nil:
		return r.Refusal
	case r.Failure != "":
		return errors.New(r.Failure)
	}
	return nil
}

// call is either end of a stream.
type call struct {
	out *gob.Encoder
	in  *gob.Decoder
}

// newCall takes over a stream, and closes it when ctx ends.
func newCall(ctx context.Context, stream net.Conn) call {
	context.AfterFunc(ctx, func() {
		_ = stream.SetDeadline(time.Now()) // closing alone does not end a read
		stream.Close()
	})
	return call{gob.NewEncoder(stream), gob.NewDecoder(stream)}
}
