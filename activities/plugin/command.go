package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"

	"bdx/models"
	"bdx/models/store"
)

// TimeLimit is how long a chat command may run.
const TimeLimit = 10 * time.Second

// places bounds the modules in memory at once.
var places = make(chan struct{}, 4)

// Commands runs plugins' chat commands.
type Commands struct {
	Library   *Library
	TimeLimit time.Duration
	// Call calls a tool with a caller's rights. Its errors are safe to show.
	Call func(ctx context.Context, by models.Caller, tool string, arguments json.RawMessage) (any, error)
}

// commandInput is a module's standard input.
type commandInput struct {
	User    string `json:"user"`
	Project string `json:"project"`
	Text    string `json:"text"`
}

// Run is the activity that runs a stored call, and stores its reply or failure.
func (c *Commands) Run(ctx context.Context, callID string) error {
	l := c.Library
	call, err := l.Store.Read(ctx).PluginCall(callID)
	if err != nil {
		return err
	}
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	case <-ctx.Done():
		return ctx.Err()
	}
	reply, err := c.run(ctx, call)
	if call.Reply = l.Scrubber.Clean(reply, maxOutput); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n") // a stack trace may follow
		call.Failure = l.Scrubber.Clean(cause, maxLine)
	}
	return l.Store.Write(ctx, func(tx *store.Tx) error { return tx.SavePluginCall(call) })
}

func (c *Commands) run(ctx context.Context, call models.PluginCall) (reply string, err error) {
	p, command, err := c.Library.offering(ctx, models.ArtifactCommand, call.Command)
	if err != nil {
		return "", err
	}
	code, err := c.Library.Store.Read(ctx).PluginFile(p, command.File)
	if err != nil {
		return "", err
	}
	g := guest{timeLimit: c.TimeLimit, call: func(ctx context.Context, tool string, arguments json.RawMessage) (any, error) {
		if !slices.Contains(p.Capabilities, tool) {
			return nil, fmt.Errorf("the plugin was not granted %.60q", tool)
		}
		return c.Call(ctx, call.Caller, tool, arguments)
	}}
	g.input, _ = json.Marshal(commandInput{call.Caller.Name, call.Project, call.Text}) // strings always encode
	err = withModule(ctx, c.Library.compiled(p), code.Data, func(runtime wazero.Runtime, module wazero.CompiledModule) (err error) {
		reply, err = g.run(ctx, runtime, module)
		return err
	})
	return reply, err
}

// compile refuses a module that cannot run, and spares its first use the wait.
func (l *Library) compile(ctx context.Context, src source, p models.Plugin) error {
	for _, command := range (models.Plugins{p}).Offered(models.ArtifactCommand) {
		err := withModule(ctx, l.compiled(p), src[command.File].data, func(_ wazero.Runtime, module wazero.CompiledModule) error {
			if module.ExportedFunctions()["_start"] == nil {
				return errors.New("it exports no _start, so it is not a WASI command")
			}
			return nil
		})
		if err != nil {
			return models.Errorf(models.BadRequest, "%q cannot be run: %v", command.File, err)
		}
	}
	return nil
}

func (l *Library) compiled(p models.Plugin) string { return filepath.Join(l.Dir, p.Name, "compiled") }
