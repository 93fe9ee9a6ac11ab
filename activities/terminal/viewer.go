package terminal

import (
	"context"
	"errors"
	"io"

	"bdx/activities/process"
	"bdx/models"
)

// chunkSize is the most output that a viewer is given at once.
const chunkSize = 32 << 10

// viewer reads a keeper's scrollback at its own pace. So a slow one holds no
// memory and delays nobody: it misses what has been dropped meanwhile.
type viewer struct {
	ctx     context.Context
	process *process.Process
	output  *process.Reader
	live    bool
	buf     []byte
}

func (l *local) attach(ctx context.Context, id string, offset int64) (models.TerminalStream, error) {
	p, err := l.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return &viewer{ctx: ctx, process: p, output: p.Snapshot(process.Stdout, offset), buf: make([]byte, chunkSize)}, nil
}

func (v *viewer) Receive() (models.TerminalOutput, error) {
	n, err := v.output.Read(v.buf)
	if errors.Is(err, io.EOF) && !v.live {
		v.output, v.live = v.process.Output(v.ctx, process.Stdout, v.output.Offset()), true
		return v.Receive()
	}
	return models.TerminalOutput{Data: v.buf[:n], End: v.output.Offset(), Replay: !v.live}, err
}

func (v *viewer) Send(in models.TerminalInput) (err error) {
	if len(in.Keys) > 0 {
		_, err = v.process.Write(in.Keys)
	} else if in.Rows > 0 && in.Cols > 0 {
		err = v.process.Resize(process.Size{Rows: in.Rows, Cols: in.Cols})
	}
	if err != nil {
		_, err = v.process.Wait(v.ctx) // its keeper is leaving, and the last output is still to be read
	}
	return err
}
