package embedded

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/server/common/log/tag"
)

func TestAbandonedRequestsAreNotLogged(t *testing.T) {
	var out strings.Builder
	l := &logger{to: slog.New(slog.NewTextHandler(&out, nil))}
	l.Error("poll", tag.Error(context.Canceled))
	l.Error("poll", tag.Error(serviceerror.NewUnavailablef("GetTaskQueue failed. Error: %v", context.Canceled)))
	require.Empty(t, out.String())
	l.Error("write", tag.Error(serviceerror.NewUnavailable("disk full")))
	require.Contains(t, out.String(), "disk full")
}
