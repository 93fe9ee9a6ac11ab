package client_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

var mission = models.Record{ID: "dq_1", ProjectID: "app"}

func serve(t *testing.T, handler http.HandlerFunc) *client.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return client.New(server.URL+"/", "token")
}

func TestDroppedDispatchIsResentUnderTheSameKey(t *testing.T) {
	keys := make(chan string, 2)
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var req models.Request
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&req))
		if keys <- req.IdempotencyKey; len(keys) == 1 {
			panic(http.ErrAbortHandler)
		}
		assert.NoError(t, json.NewEncoder(w).Encode(api.RequestEnvelope{Request: mission}))
	})
	got, err := c.Dispatch(t.Context(), "app", models.Request{Operation: models.OpTackle, IssueID: "app-1"})
	require.NoError(t, err)
	assert.Equal(t, mission.ID, got.ID)
	first := <-keys
	assert.NoError(t, models.CheckKey(first))
	assert.Equal(t, first, <-keys)
}

func TestRefusalKeepsItsCode(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"code":"conflict","message":"busy"}}`, http.StatusConflict)
	})
	_, err := c.Cancel(t.Context(), mission)
	assert.Equal(t, &models.Error{Code: models.Conflict, Message: "busy"}, err)
}

func TestRedirectIsNotFollowed(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/api/status", r.URL.Path)
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	})
	_, err := c.Status(t.Context())
	assert.ErrorContains(t, err, "302")
}

func TestQueryHoldsOnlyWhatIsSet(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "issue_id=a%26b&limit=5&live=true", r.URL.RawQuery)
		_, _ = io.WriteString(w, "{}")
	})
	_, err := c.Missions(t.Context(), api.MissionQuery{IssueID: "a&b", Live: true, Limit: 5})
	require.NoError(t, err)
}

// The first connection is cut at every possible byte in turn.
func TestEventsResumeWhereverTheStreamBreaks(t *testing.T) {
	frames := []string{
		"id: 1\nevent: assistant\ndata: {\"id\":\"1\",\"text\":\"a\"}\n\n",
		"id: 2\nevent: assistant\ndata: {\"id\":\"2\",\"text\":\"b\"}\n\n",
		"event: done\ndata: {}\n\n",
	}
	cuts := make(chan int, 1)
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		after, _ := strconv.Atoi(r.Header.Get("Last-Event-ID"))
		rest := strings.Join(frames[after:], "")
		select {
		case cut := <-cuts:
			rest = rest[:cut]
		default:
		}
		_, _ = fmt.Fprint(w, rest)
	})
	for cut := range len(strings.Join(frames, "")) {
		cuts <- cut
		var texts []string
		for event, err := range c.Events(t.Context(), mission, 0) {
			require.NoError(t, err, "cut at %d", cut)
			texts = append(texts, event.Text)
		}
		require.Equal(t, []string{"a", "b"}, texts, "cut at %d", cut)
	}
}
