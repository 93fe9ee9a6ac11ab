package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"bdx/models"
	"bdx/server/command"
)

// Tools carries out calls. It decides nothing about rights: package command does.
type Tools struct {
	Commands *command.Service
	Log      *slog.Logger
}

// tool is the one definition of a tool.
type tool struct {
	name, description string
	readOnly          bool
	schema            *jsonschema.Schema
	run               func(c call, arguments json.RawMessage) (any, error)
}

// call is what every tool acts with.
type call struct {
	*command.Service
	ctx context.Context
	by  models.Caller
}

var catalog = sync.OnceValue(func() []tool { return slices.Concat(catalogTools(), dispatchTools(), ladderTools()) })

// Call calls a tool with a caller's rights. Its errors are safe to show.
func (t Tools) Call(ctx context.Context, by models.Caller, name string, arguments json.RawMessage) (out any, err error) {
	defer func() {
		if p := recover(); p != nil { // the SDK calls from a goroutine of its own, where this would end bdx
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
		if err != nil {
			out, err = nil, t.Commands.Shown(ctx, err, t.Log.With("tool", name))
		}
	}()
	i := slices.IndexFunc(catalog(), func(t tool) bool { return t.name == name })
	if i < 0 {
		return nil, models.Errorf(models.NotFound, "there is no tool %.60q", name)
	}
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	return catalog()[i].run(call{t.Commands, ctx, by}, arguments)
}

// action defines a tool whose arguments are the fields of In. Those without
// omitempty are required.
func action[In, Out any](name, description string, run func(call, In) (Out, error)) tool {
	schema := must(jsonschema.For[In](nil))
	return tool{name: name, description: description, schema: schema, run: func(c call, arguments json.RawMessage) (any, error) {
		var given map[string]json.RawMessage
		if err := models.DecodeStrict(arguments, &given); err != nil {
			return nil, err
		}
		var in In
		if err := models.DecodeStrict(arguments, &in); err != nil {
			return nil, err
		}
		for _, field := range schema.Required {
			if given[field] == nil {
				return nil, models.Errorf(models.BadRequest, "%s is required", field)
			}
		}
		return run(c, in)
	}}
}

// read is action, for a tool that changes nothing.
func read[In, Out any](name, description string, run func(call, In) (Out, error)) tool {
	t := action(name, description, run)
	t.readOnly = true
	return t
}

// must is for what can fail only through a mistake in a tool's definition.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
