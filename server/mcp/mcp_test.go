package mcp_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/server/command"
	"bdx/server/mcp"
)

func TestAPanicInAToolIsLoggedAndNotShown(t *testing.T) {
	var log strings.Builder
	withoutStore := mcp.Tools{Commands: &command.Service{}, Log: slog.New(slog.NewTextHandler(&log, nil))}
	const message = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"projects.list"}}`
	w := httptest.NewRecorder()
	withoutStore.HTTP()(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(message)), models.Owner)
	require.Contains(t, w.Body.String(), "its log says why")
	require.Contains(t, log.String(), "panic")
}
