package harness

import (
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// DialTemporal connects to an embedded Temporal.
func DialTemporal(address, token string) (client.Client, error) {
	return client.Dial(client.Options{
		HostPort:          address,
		Credentials:       client.NewAPIKeyStaticCredentials(token),
		ConnectionOptions: client.ConnectionOptions{TLSDisabled: true, GrpcCompression: &client.GrpcCompressionNone{}},
		Logger:            log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
}
