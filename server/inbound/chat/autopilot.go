package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"bdx/models"
	"bdx/server/api"
)

// autopilot starts, shows or steers one. The text after start is an epic, and
// after any other action an autopilot's id.
func (r *Router) autopilot(ctx context.Context, by models.Caller, in Input) (string, error) {
	action := strings.ToLower(in.Target)
	id, extra := word(in.Text)
	if extra != "" {
		return "", models.Errorf(models.BadRequest, "write it as: /bdx autopilot ACTION [--project NAME] [ID]")
	}
	var a api.Autopilot
	var place api.Place
	var err error
	if action == "start" || id == "" {
		if place, err = r.locate(ctx, by, Input{Project: in.Project, Target: id}); err != nil {
			return "", err
		}
	}
	switch action {
	case "start":
		a, _, err = r.Commands.StartAutopilot(ctx, by, place.ProjectID, api.AutopilotRequest{Selection: models.Selection{Epic: id}})
	case "status":
		a, err = r.Commands.Autopilot(ctx, by, cmp.Or(id, place.ProjectID))
	default:
		a, err = r.Commands.SteerAutopilot(ctx, by, cmp.Or(id, place.ProjectID), action)
	}
	if err != nil {
		return "", err
	}
	state := string(a.Autopilot.State)
	if a.Autopilot.Reason != "" {
		state += " (" + a.Autopilot.Reason + ")"
	}
	return fmt.Sprintf("The autopilot on %s, %s, is %s.\n%s", a.Autopilot.ProjectID, a.Autopilot.Selection, state, a.Summary()), nil
}
