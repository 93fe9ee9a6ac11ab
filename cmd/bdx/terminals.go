package main

import (
	"context"

	"bdx/activities/terminal"
)

func (a *app) wireTerminals(context.Context) error {
	a.terminals = terminal.NewService(a.store, a.cfg, a.log)
	a.commands.TerminalAccess = a.terminals
	a.services = append(a.services, a.terminals.Run)
	return nil
}
