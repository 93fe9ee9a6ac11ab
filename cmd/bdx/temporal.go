package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	sdk "go.temporal.io/sdk/worker"

	"bdx/models"
	"bdx/worker"
	"bdx/worker/embedded"
)

// maxHeartbeat is how long a dead worker's missions go unfollowed, at most.
const maxHeartbeat = 15 * time.Second

func (a *app) startTemporal(ctx context.Context) (err error) {
	sdk.SetBinaryChecksum(version()) // or it hashes the whole program at every start
	open := a.reachTemporal
	if a.cfg.Temporal.Address == "" {
		open = a.embedTemporal
	}
	target, err := open(ctx)
	if err != nil {
		return err
	}
	if a.temporal, err = worker.Dial(target, a.log); err != nil {
		return fmt.Errorf("connect to Temporal: %w", err)
	}
	a.onShutdown = append(a.onShutdown, a.temporal.Close)
	a.waker = worker.NewWaker(a.temporal, a.store, a.log)
	ui, err := embedded.UI(target.Address, target.Namespace, target.Token, target.TLS)
	a.server.TemporalUI = a.leadTo(target.Namespace, ui)
	if err != nil || a.cfg.Temporal.Address == "" {
		return err
	}

	a.external = &worker.External{
		Waker: a.waker, Namespace: target.Namespace, Heartbeat: min(maxHeartbeat, a.cfg.MachineTimeout/2), Log: a.log,
		Agree: func(ctx context.Context, id string) error {
			if a.member == nil {
				return nil
			}
			return a.member.Announce(ctx, func(me *models.Machine) { me.Temporal = id })
		},
	}
	if err := a.external.Check(ctx); models.CodeOf(err) != models.Unavailable { // or else the worker waits for it
		return err
	}
	return nil
}

func (a *app) embedTemporal(ctx context.Context) (worker.Target, error) {
	if a.cfg.Temporal.Namespace != models.Namespace {
		return worker.Target{}, errors.New("BDX_TEMPORAL_NAMESPACE is for an external Temporal; set BDX_TEMPORAL_ADDRESS too, or leave it out")
	}
	token, err := a.token(a.path("temporal.token"))
	if err != nil {
		return worker.Target{}, err
	}
	temporal, err := embedded.Start(ctx, embedded.Options{
		Dir: a.path("temporal"), Listen: a.cfg.Temporal.Listen, Token: token,
		SearchAttributes: models.SearchAttributes, Log: a.log,
	})
	if err != nil {
		return worker.Target{}, err
	}
	a.closeLater(temporal.Stop)
	return worker.Target{Address: temporal.Address(), Namespace: models.Namespace, Token: token}, nil
}

func (a *app) reachTemporal(context.Context) (worker.Target, error) {
	t := a.cfg.Temporal
	key, keyErr := t.APIKey.Value()
	secure, err := t.TLSConfig()
	return worker.Target{Address: t.Address, Namespace: t.Namespace, Token: key, TLS: secure}, errors.Join(keyErr, err)
}

// leadTo serves /temporal/. Pages link to the namespace "default" there, which
// stands for the one in use, in the cluster's own UI if that is configured.
func (a *app) leadTo(namespace string, ui http.Handler) http.Handler {
	const usual = "/namespaces/" + models.Namespace + "/"
	outside := strings.TrimRight(a.cfg.Temporal.UIURL, "/")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked := strings.TrimPrefix(r.URL.RequestURI(), "/temporal")
		meant := asked
		if rest, ok := strings.CutPrefix(asked, usual); ok {
			meant = "/namespaces/" + namespace + "/" + rest
		}
		switch {
		case outside != "":
			http.Redirect(w, r, outside+meant, http.StatusFound)
		case meant != asked:
			http.Redirect(w, r, "/temporal"+meant, http.StatusFound)
		default:
			ui.ServeHTTP(w, r)
		}
	})
}
