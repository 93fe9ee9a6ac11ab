package cli

import (
	"context"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"bdx/server/client"
	"bdx/server/mcp"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Offer bdx's tools to an MCP client, on standard input and output", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := locate(cmd.Flags())
			if err != nil {
				return err
			}
			api := client.New(server.url, server.token)
			api.Patience = time.Nanosecond // a call without a key is not safe to send again
			return mcp.ServeStdio(cmd.Context(), func(ctx context.Context, message, answer any) error {
				return server.explain(api.Do(ctx, http.MethodPost, "/api/mcp", message, answer))
			})
		},
	}
}
