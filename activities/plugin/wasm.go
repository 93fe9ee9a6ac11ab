package plugin

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"bdx/models"
)

// The limits on one run of a module.
const (
	maxMemory  = 64 << 20
	maxOutput  = models.MaxNotes // on each of its two streams
	maxCalls   = 100
	maxRequest = 64 << 10
)

const wasmPage = 64 << 10

// guest is one run of a module. It has input, output, a clock and randomness,
// but no files, variables or sockets. All else goes through call.
type guest struct {
	input     []byte
	timeLimit time.Duration
	call      func(ctx context.Context, tool string, arguments json.RawMessage) (any, error)

	stop   context.CancelCauseFunc
	calls  int
	answer []byte
}

// withModule compiles code, or loads it from the cache folder, for use to run.
func withModule(ctx context.Context, cacheDir string, code []byte, use func(wazero.Runtime, wazero.CompiledModule) error) error {
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err != nil {
		return err
	}
	defer cache.Close(ctx)
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().
		WithCompilationCache(cache).WithMemoryLimitPages(maxMemory/wasmPage).WithCloseOnContextDone(true))
	defer runtime.Close(ctx)
	module, err := runtime.CompileModule(ctx, code)
	if err != nil {
		return err
	}
	return use(runtime, module)
}

// run returns what the module printed.
func (g *guest) run(ctx context.Context, runtime wazero.Runtime, module wazero.CompiledModule) (string, error) {
	_, err := runtime.NewHostModuleBuilder("bdx").
		NewFunctionBuilder().WithFunc(g.hostCall).Export("call").
		NewFunctionBuilder().WithFunc(g.hostAnswer).Export("answer").
		Instantiate(ctx)
	if err != nil {
		return "", err
	}
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return "", err
	}

	ctx, cancel := context.WithTimeoutCause(ctx, g.timeLimit, fmt.Errorf("it ran for more than %v", g.timeLimit))
	defer cancel()
	ctx, g.stop = context.WithCancelCause(ctx)
	stdout, stderr := &output{stop: g.stop}, &output{stop: g.stop}
	_, err = runtime.InstantiateModule(ctx, module, wazero.NewModuleConfig().WithName("").
		WithStdin(bytes.NewReader(g.input)).WithStdout(stdout).WithStderr(stderr).
		WithSysWalltime().WithSysNanotime().WithRandSource(rand.Reader))
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return "", fmt.Errorf("it exited with status %d: %s", exit.ExitCode(), stderr.text.String())
	}
	return strings.TrimSpace(stdout.text.String()), err
}

// hostCall carries out the request in the module's memory, and returns the size
// of the answer.
func (g *guest) hostCall(ctx context.Context, m api.Module, at, size uint32) uint32 {
	var request struct {
		Tool      string          `json:"tool"`
		Arguments json.RawMessage `json:"arguments"`
	}
	var answer struct {
		Result any    `json:"result,omitempty"`
		Error  string `json:"error,omitempty"`
	}
	var err error
	raw, inMemory := m.Memory().Read(at, size)
	switch g.calls++; {
	case g.calls > maxCalls:
		err = fmt.Errorf("it made more than %d calls", maxCalls)
		g.stop(err)
	case !inMemory || size > maxRequest:
		err = fmt.Errorf("a request must lie in the module's memory, and be at most %d KiB", maxRequest>>10)
	default:
		if err = models.DecodeStrict(raw, &request); err == nil {
			answer.Result, err = g.call(ctx, request.Tool, request.Arguments)
		}
	}
	if err != nil {
		answer.Result, answer.Error = nil, err.Error()
	}
	g.answer, _ = json.Marshal(answer) // results are the API's own types
	return uint32(len(g.answer))
}

// hostAnswer copies the last call's answer into the module's memory.
func (g *guest) hostAnswer(_ context.Context, m api.Module, at uint32) {
	if !m.Memory().Write(at, g.answer) {
		g.stop(errors.New("it asked for an answer outside its memory"))
	}
}

// output stops a guest that writes too much.
type output struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (o *output) Write(p []byte) (int, error) {
	if o.text.Len()+len(p) > maxOutput {
		err := fmt.Errorf("it printed more than %d bytes", maxOutput)
		o.stop(err)
		return 0, err
	}
	return o.text.Write(p)
}
