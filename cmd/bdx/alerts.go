package main

import (
	"context"

	"bdx/config"
)

func (a *app) openVault(context.Context) (err error) {
	a.vault, err = config.OpenVault(a.cfg)
	return err
}
