package embedded

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"

	"go.temporal.io/server/common/log/tag"
)

// logger passes Temporal's errors to slog and drops its chatter.
type logger struct {
	to *slog.Logger
	// stopping mutes the errors of services that outlive their peers.
	stopping atomic.Bool
}

func (*logger) Debug(string, ...tag.Tag) {}
func (*logger) Info(string, ...tag.Tag)  {}
func (*logger) Warn(string, ...tag.Tag)  {}

func (l *logger) Error(msg string, tags ...tag.Tag) {
	if !l.stopping.Load() && !callerLeft(tags) {
		l.write(msg, tags)
	}
}

func (l *logger) DPanic(msg string, tags ...tag.Tag) { l.write(msg, tags) }

func (l *logger) Panic(msg string, tags ...tag.Tag) {
	l.write(msg, tags)
	panic(msg)
}

// Fatal does not return while the server should be running; Temporal's code
// relies on that. Its worker also calls it when stopped in mid-start.
func (l *logger) Fatal(msg string, tags ...tag.Tag) {
	if l.stopping.Load() {
		return
	}
	l.write(msg, tags)
	os.Exit(1)
}

func (l *logger) write(msg string, tags []tag.Tag) {
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	l.to.LogAttrs(context.Background(), slog.LevelError, "temporal: "+msg, attrs...)
}

// callerLeft reports whether the error is only that a request was abandoned,
// as every long poll is when its worker stops.
func callerLeft(tags []tag.Tag) bool {
	for _, t := range tags {
		if text, _ := t.Value().(string); t.Key() == "error" && strings.Contains(text, context.Canceled.Error()) {
			return true
		}
	}
	return false
}
