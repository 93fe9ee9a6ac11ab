package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/gin-gonic/gin/binding"

	"bdx/models"
	"bdx/server/api"
)

const (
	// maxBody is well above the largest valid request, even with every
	// character escaped.
	maxBody = 256 << 10
	// ioTimeout bounds the reading of a body, and each write to a stream.
	ioTimeout = 30 * time.Second
)

// answer makes a handler that sends what f returns as JSON. The status is 200
// unless f sets another.
func answer[T any](s *Server, f func(c *gin.Context) (T, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		body, err := f(c)
		if err != nil {
			s.fail(c, err)
			return
		}
		c.JSON(c.Writer.Status(), body)
	}
}

// fail sends the error envelope.
func (s *Server) fail(c *gin.Context, err error) {
	status, shown := s.explain(c, err)
	if status == http.StatusTooManyRequests && c.Writer.Header().Get("Retry-After") == "" {
		c.Header("Retry-After", "60")
	}
	c.AbortWithStatusJSON(status, api.ErrorEnvelope{Error: shown})
}

// explain returns what to answer for an error. One not meant for callers is logged instead.
func (s *Server) explain(c *gin.Context, err error) (int, *models.Error) {
	shown := s.Commands.Shown(c.Request.Context(), err, s.Log.With("route", c.FullPath()))
	return api.HTTPStatus(shown.Code), shown
}

// readJSON decodes the request's body strictly. An empty one counts as {}.
func readJSON[T any](c *gin.Context) (body T, err error) {
	control := http.NewResponseController(c.Writer)
	_ = control.SetReadDeadline(time.Now().Add(ioTimeout)) // not every writer has deadlines
	raw, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, models.Errorf(models.BadRequest, "the body is larger than %d KiB", maxBody>>10)
	}
	if err != nil {
		return body, models.Errorf(models.BadRequest, "the body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	if len(bytes.TrimSpace(raw)) > 0 {
		err = models.DecodeStrict(raw, &body)
	}
	return body, err
}

// readQuery decodes the query string by its form tags, one parameter at a time
// so that an error can name it.
func readQuery[T any](c *gin.Context) (query T, err error) {
	for name, values := range c.Request.URL.Query() {
		if name == "limit" && values[0] == "0" { // which would read as "the default"
			return query, models.Errorf(models.BadRequest, "limit must be at least 1")
		}
		if binding.MapFormWithTag(&query, url.Values{name: values}, "form") != nil {
			return query, models.Errorf(models.BadRequest, "%s cannot be %.40q", name, values[0])
		}
	}
	return query, nil
}
