package worker

import (
	"context"
	"crypto/tls"
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// Target is a Temporal, and how to sign in to it.
type Target struct {
	Address, Namespace string
	Token              string      // an API key; "" for none
	TLS                *tls.Config // nil for plain text
}

// Dial returns a client that connects when it is first used, and again whenever it must.
func Dial(to Target, logger *slog.Logger) (client.Client, error) {
	options := client.Options{
		HostPort:  to.Address,
		Namespace: to.Namespace,
		ConnectionOptions: client.ConnectionOptions{
			TLS: to.TLS, TLSDisabled: to.TLS == nil,
			GrpcCompression: &client.GrpcCompressionNone{}, // messages hold little but ids
		},
		Logger: log.NewStructuredLogger(slog.New(problemsOnly{logger.Handler()})),
	}
	if to.Token != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(to.Token)
	}
	return client.NewLazyClient(options)
}

// problemsOnly keeps the SDK's routine messages out of the log.
type problemsOnly struct{ slog.Handler }

func (h problemsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h problemsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return problemsOnly{h.Handler.WithAttrs(attrs)}
}
