package worker

import (
	"context"
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// Namespace is the Temporal namespace that bdx uses.
const Namespace = "default"

// Dial connects to the embedded Temporal with its token.
func Dial(ctx context.Context, address, token string, logger *slog.Logger) (client.Client, error) {
	return client.DialContext(ctx, client.Options{
		HostPort:          address,
		Namespace:         Namespace,
		Credentials:       client.NewAPIKeyStaticCredentials(token),
		ConnectionOptions: client.ConnectionOptions{TLSDisabled: true},
		Logger:            log.NewStructuredLogger(slog.New(problemsOnly{logger.Handler()})),
	})
}

// problemsOnly keeps the SDK's routine messages out of the log.
type problemsOnly struct{ slog.Handler }

func (h problemsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h problemsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return problemsOnly{h.Handler.WithAttrs(attrs)}
}
