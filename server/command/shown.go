package command

import (
	"context"
	"errors"
	"log/slog"

	"bdx/models"
)

// Shown returns what a caller may be told of err. An error that is not meant
// for callers goes to the log instead, unless the caller has gone.
func (s *Service) Shown(ctx context.Context, err error, log *slog.Logger) *models.Error {
	if shown, ok := errors.AsType[*models.Error](err); ok {
		return &models.Error{Code: shown.Code, Message: s.Scrubber.Redact(shown.Message)}
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		log.Error("request failed", "error", err)
	}
	if full := s.Disk.Check(); full != nil { // which is the likely cause
		return &models.Error{Code: models.Unavailable, Message: full.Error()}
	}
	return &models.Error{Code: models.Unavailable, Message: "bdx could not complete the request; its log says why"}
}
