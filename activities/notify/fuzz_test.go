package notify

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

// No receiver can have a channel wait for less than nothing, or for longer than the limit.
func FuzzRetryAfter(f *testing.F) {
	for _, seed := range []string{"1.5", "-1", "3601", "NaN", "Inf", "1e300", "Fri, 31 Dec 9999 23:59:59 GMT"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, after string) {
		e := refusal(&http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {after}}})
		require.True(t, !e.Permanent && e.RetryAfter >= 0 && e.RetryAfter <= maxRetryAfter, "%+v", e)
	})
}
