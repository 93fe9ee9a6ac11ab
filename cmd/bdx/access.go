package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"bdx/cmd/bdx/cli"
	"bdx/config"
	"bdx/models"
	"bdx/server/auth"
	"bdx/server/command"
)

// wireAccess sets up who is let in.
func (a *app) wireAccess(context.Context) error {
	token, err := a.adminToken()
	if err != nil {
		return err
	}
	access, err := auth.NewAccess(a.cfg.CFAccess)
	if err != nil {
		return err
	}
	a.server.Auth = &auth.Authenticator{AdminToken: token, Store: a.store, Access: access}
	a.commands.Origin = strings.TrimRight(cmp.Or(strings.ToLower(a.cfg.PublicOrigin), cli.LocalURL(a.listener.Addr().String())), "/")
	if !a.demo && !a.workerOnly {
		a.services = append(a.services, a.offerSetup)
	}
	return nil
}

func (a *app) adminToken() (string, error) {
	return a.token(filepath.Join(a.cfg.SecretsFolder(), config.AdminTokenFile))
}

// offerSetup prints the first admin's link, on every start until there is one.
func (a *app) offerSetup(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx) // being stopped meanwhile is no failure
	admins, err := a.store.Read(ctx).Users(models.RoleAdmin)
	if err != nil || len(admins) > 0 {
		return err
	}
	link, err := a.commands.SignInLink(ctx, models.Owner, "")
	if err != nil {
		return err
	}
	fmt.Fprintf(a.out, "To make your admin account, open this within %.0f minutes (`bdx signin` prints another):\n  %s\n", command.LinkLife.Minutes(), link.URL)
	return nil
}
