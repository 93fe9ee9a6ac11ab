package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"time"

	"github.com/tmaxmax/go-sse"

	"bdx/models"
)

const maxEvent = 1 << 20

// Events yields the mission's events after the one numbered after (0 for all),
// until the mission is over. It resumes across dropped connections and restarts,
// with nothing lost or repeated, unless the server stays away past Patience.
// An error is the last thing that it yields.
func (c *Client) Events(ctx context.Context, m models.Record, after int64) iter.Seq2[models.Event, error] {
	return c.events(ctx, missionPath(m)+"/stream", after)
}

// History is like Events, but ends after the events that are stored so far.
func (c *Client) History(ctx context.Context, m models.Record) iter.Seq2[models.Event, error] {
	return c.events(ctx, missionPath(m)+"/stream?follow=false", 0)
}

func (c *Client) events(ctx context.Context, path string, after int64) iter.Seq2[models.Event, error] {
	return func(yield func(models.Event, error) bool) {
		s := stream{client: c, path: path, yield: yield}
		if after > 0 {
			s.lastID = strconv.FormatInt(after, 10)
		}
		if err := s.follow(ctx); err != nil {
			yield(models.Event{}, err)
		}
	}
}

// Wait returns the mission's record once its status is final.
func (c *Client) Wait(ctx context.Context, m models.Record) (models.Record, error) {
	for {
		for _, err := range c.Events(ctx, m, 0) {
			if err != nil {
				return m, err
			}
		}
		// A follow-up may have reopened the mission since its stream ended.
		latest, err := c.Get(ctx, m)
		if err != nil || latest.Status.Final() {
			return latest, err
		}
	}
}

type stream struct {
	client *Client
	path   string
	yield  func(models.Event, error) bool

	lastID   string
	lastOpen time.Time // when the server last held the stream open
}

func (s *stream) follow(ctx context.Context) error {
	for pause := pauses(); ; {
		err := s.read(ctx)
		if err == nil || !transient(err) || time.Since(s.lastOpen) > s.client.Patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause.NextBackOff()):
		}
	}
}

// read consumes one connection. It returns nil when no more is wanted or to come.
func (s *stream) read(ctx context.Context) error {
	res, err := s.client.send(ctx, http.MethodGet, s.path, nil, s.lastID)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	defer func() { s.lastOpen = time.Now() }()
	for frame, err := range sse.Read(res.Body, &sse.ReadConfig{MaxEventSize: maxEvent}) {
		switch {
		case errors.Is(err, bufio.ErrTooLong):
			return fmt.Errorf("an event is larger than %d bytes", maxEvent)
		case err != nil:
			return s.client.unanswered(err)
		case frame.Type == "done":
			return nil
		case frame.Data == "": // a keep-alive, or a frame that was cut short
			continue
		}
		var event models.Event
		if err := json.Unmarshal([]byte(frame.Data), &event); err != nil {
			return fmt.Errorf("unreadable %s event: %w", frame.Type, err)
		}
		s.lastID = frame.LastEventID
		if !s.yield(event, nil) {
			return nil
		}
	}
	return s.client.unanswered(io.ErrUnexpectedEOF)
}

// transient reports whether asking again may cure err.
func transient(err error) bool {
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return refusal.Code == models.Unavailable || refusal.Code == models.RateLimited
	}
	return errors.Is(err, ErrDropped) || errors.Is(err, ErrUnreachable)
}
