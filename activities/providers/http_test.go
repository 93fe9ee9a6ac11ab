package providers

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAnswerMayBe4MiB(t *testing.T) {
	read := func(size int) error {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "{}"+strings.Repeat(" ", size-2)) // the client may hang up
		}))
		defer server.Close()
		return NewHTTPClient().Call(t.Context(), Call{Method: http.MethodGet, URL: server.URL, Reply: &struct{}{}, Sign: func(*http.Request, []byte) {}})
	}
	require.NoError(t, read(4<<20))
	require.ErrorContains(t, read(4<<20+1), "larger than 4 MiB")
}
