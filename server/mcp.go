package server

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"reflect"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
	"bdx/server/mcp"
)

func (s *Server) mcpRoutes(r *gin.RouterGroup) {
	serve := mcp.Tools{Commands: s.Commands, Log: s.Log}.HTTP()
	s.handle(r, "POST /mcp", endpoint{summary: "Send a Model Context Protocol message", in: reflect.TypeFor[json.RawMessage](), mediaType: jsonType}, func(c *gin.Context) {
		message, err := readJSON[json.RawMessage](c)
		if err == nil && !bytes.HasPrefix(message, []byte("{")) { // a batch would slip past the rate limit
			err = models.Errorf(models.BadRequest, "the body must be one JSON-RPC message")
		}
		if err != nil {
			s.fail(c, err)
			return
		}
		c.Request.Body = io.NopCloser(bytes.NewReader(message))
		serve(c.Writer, c.Request, caller(c))
	})
	// The protocol asks for this status from a server that starts no streams.
	s.handle(r, "GET /mcp", endpoint{summary: "Learn that MCP has no stream of its own here", mediaType: jsonType}, func(c *gin.Context) {
		c.Header("Allow", http.MethodPost)
		c.JSON(http.StatusMethodNotAllowed, api.ErrorEnvelope{Error: &models.Error{Code: models.BadRequest, Message: "send MCP messages with POST"}})
	})
}
