package mcp

import (
	"context"
	"encoding/json"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"bdx/models"
	"bdx/server/api"
)

// patience is how long a call is waited for: less than clients wait for us.
const patience = 20 * time.Second

const keyField = "idempotency_key"

type onCall struct {
	ID string `json:"id" jsonschema:"the id that the tool's call returned"`
}

func ladderTools() []tool {
	tools := []tool{
		read("pages.list", "List the pages, on which the code tools act.", func(c call, _ struct{}) (api.Pages, error) {
			return c.Pages(c.ctx, c.by, api.PageQuery{})
		}),
		read("calls.show", "Get a call of a code or plugin tool as a run tree, once it has ended or waits for a person.", func(c call, in onCall) (api.CallEnvelope, error) {
			return c.await(in.ID)
		}),
		action("calls.cancel", "Stop a call of a code or plugin tool.", func(c call, in onCall) (api.CallEnvelope, error) {
			tree, err := c.CancelCall(c.ctx, c.by, in.ID)
			return api.CallEnvelope{Call: tree}, err
		}),
	}
	for _, t := range models.Tools {
		tools = append(tools, gated(t))
	}
	return tools
}

// gated offers one of the ladder's tools, which checks its own arguments.
func gated(t models.Tool) tool {
	schema := must(jsonschema.ForType(t.Args, nil))
	schema.Properties[keyField] = must(jsonschema.For[keyed](nil)).Properties[keyField]
	description := t.Description + " Admins only."
	if t.Gate.Asks() {
		description += " It may wait for a person's approval; follow it with calls.show."
	}
	return tool{name: string(t.Name), description: description, schema: schema, run: func(c call, arguments json.RawMessage) (any, error) {
		var fields map[string]json.RawMessage
		if err := models.DecodeStrict(arguments, &fields); err != nil {
			return nil, err
		}
		req := api.CallRequest{Tool: t.Name}
		if key := fields[keyField]; key != nil && json.Unmarshal(key, &req.IdempotencyKey) != nil {
			return nil, models.Errorf(models.BadRequest, "%s must be text", keyField)
		}
		delete(fields, keyField)
		req.Input = must(json.Marshal(fields))
		accepted, _, err := c.CallTool(c.ctx, c.by, req)
		if err != nil {
			return nil, err
		}
		return c.await(accepted.ID)
	}}
}

func (c call) await(id string) (api.CallEnvelope, error) {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	tree, err := c.AwaitCall(ctx, c.by, id)
	return api.CallEnvelope{Call: tree}, err
}
