package server

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

// longPoll is how long a request may wait for a call to get on.
const longPoll = 20 * time.Second

func (s *Server) toolRoutes(r *gin.RouterGroup) {
	route(s, r, "GET /tools", "List the tools", func(c *gin.Context) (api.Tools, error) {
		return s.Commands.Tools(c.Request.Context(), caller(c))
	})
	routeWith(s, r, "GET /calls", "List run trees", func(c *gin.Context, q api.CallQuery) (api.Calls, error) {
		return s.Commands.Calls(c.Request.Context(), caller(c), q)
	})
	routeWith(s, r, "POST /calls", "Call a tool", func(c *gin.Context, req api.CallRequest) (api.CallEnvelope, error) {
		call, created, err := s.Commands.CallTool(c.Request.Context(), caller(c), req)
		if created && err == nil {
			c.Status(http.StatusCreated)
		}
		return api.CallEnvelope{Call: call}, err
	})
	routeWith(s, r, "GET /calls/:callId", "Get a run tree", func(c *gin.Context, q api.WaitQuery) (api.CallEnvelope, error) {
		ctx, cancel := context.WithTimeout(c.Request.Context(), longPoll)
		defer cancel()
		read := s.Commands.Call
		if q.Wait {
			read = s.Commands.AwaitCall
		}
		call, err := read(ctx, caller(c), c.Param("callId"))
		return api.CallEnvelope{Call: call}, err
	})
	route(s, r, "POST /calls/:callId/cancel", "Cancel a tool call", func(c *gin.Context) (api.CallEnvelope, error) {
		call, err := s.Commands.CancelCall(c.Request.Context(), caller(c), c.Param("callId"))
		return api.CallEnvelope{Call: call}, err
	})
}
