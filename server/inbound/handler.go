package inbound

import (
	"errors"
	"io"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
	"bdx/server/auth"
)

const (
	// MaxBody bounds a request's body and a socket's message.
	MaxBody     = 1 << 20
	readTimeout = 10 * time.Second
)

// handler serves the routes.
type handler struct {
	*Server
	// Signed requests have an allowance of their own: behind a tunnel everything
	// has one address, and junk must not use up the sender's.
	signed, unsigned auth.Limiter
}

// Handler returns the listener's routes.
func (s *Server) Handler() http.Handler {
	h := &handler{Server: s}
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.HandleMethodNotAllowed = true
	r.Use(gin.CustomRecoveryWithWriter(nil, func(c *gin.Context, p any) {
		s.Log.Error("an inbound request panicked", "route", c.FullPath(), "panic", p, "stack", string(debug.Stack()))
		c.AbortWithStatus(http.StatusInternalServerError)
	}))
	r.GET("/echo/health", func(c *gin.Context) {
		if h.admit(c, &h.unsigned, "") {
			c.String(http.StatusOK, "ok\n")
		}
	})
	for _, hook := range s.Hooks {
		r.POST(hook.Path, func(c *gin.Context) { h.receive(c, hook) })
	}
	return r
}

func (h *handler) receive(c *gin.Context, hook Hook) {
	delivery, err := open(c, hook)
	if err != nil {
		if h.admit(c, &h.unsigned, "") {
			h.fail(c, err)
		}
		return
	}
	if !h.Commands.Received(c.Request.Context(), delivery.ID) && !h.admit(c, &h.signed, delivery.From) {
		return
	}
	switch answer, err := delivery.Handle(c.Request.Context()); {
	case err != nil:
		h.fail(c, err)
	case answer != nil:
		c.JSON(http.StatusOK, answer)
	}
}

var errTooLarge = models.Errorf(models.BadRequest, "the body is larger than %d MiB", MaxBody>>20)

func open(c *gin.Context, hook Hook) (Delivery, error) {
	secret := hook.Secret()
	if secret == "" {
		return Delivery{}, models.Errorf(models.Unavailable, "this route's secret is not set")
	}
	control := http.NewResponseController(c.Writer)
	_ = control.SetReadDeadline(time.Now().Add(readTimeout)) // not every writer has deadlines
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return Delivery{}, errTooLarge
	}
	if err != nil {
		return Delivery{}, models.Errorf(models.BadRequest, "the body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	return hook.Open(c.Request.Header, body, secret)
}

// admit counts the request against its address and sender, and answers 429 if
// that is one too many.
func (h *handler) admit(c *gin.Context, limiter *auth.Limiter, from string) bool {
	perMinute := h.Config.RateLimitPerMin
	if perMinute == 0 || limiter.Allow(auth.Network(c.RemoteIP())+" "+from, perMinute, time.Minute/time.Duration(perMinute)) {
		return true
	}
	c.Header("Retry-After", strconv.Itoa((60+perMinute-1)/perMinute))
	h.fail(c, models.Errorf(models.RateLimited, "more than %d requests a minute; slow down, or raise BDX_INBOUND_RATE_LIMIT_PER_MIN", perMinute))
	return false
}

func (h *handler) fail(c *gin.Context, err error) {
	shown := h.Commands.Shown(c.Request.Context(), err, h.Log)
	status := api.HTTPStatus(shown.Code)
	if errors.Is(err, errTooLarge) {
		status = http.StatusRequestEntityTooLarge
	}
	c.JSON(status, api.ErrorEnvelope{Error: shown})
}
