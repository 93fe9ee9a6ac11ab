package main

import (
	"context"

	"bdx/activities/terminal"
	"bdx/server/command"
)

func (a *app) wireTerminals(context.Context) error {
	a.terminals = terminal.NewService(a.store, a.cfg, a.log)
	a.commands.TerminalAccess = command.TerminalAccess{Terminals: a.terminals, ApprovalExpiry: a.cfg.ApprovalExpiry}
	a.commands.OSExec = a.cfg.OSExec
	a.services = append(a.services, a.terminals.Run)
	return nil
}
