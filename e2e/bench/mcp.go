package main

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
)

// mcpLatency times one tool call over each transport. The baseline is the same
// read through the API.
func mcpLatency(ctx context.Context, size sizes) (rows []row, err error) {
	_, err = onStage(1, instant, func(s subject, _ *fakerunner.Runner) ([]figure, error) {
		server := s.(product).server
		baseline, err := timeEach(size.samples, func() error {
			_, err := server.Client.Issue(ctx, harness.Project, harness.Issue(1))
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, transport := range harness.MCPTransports {
			ms, err := timeMCP(ctx, server, transport, size.samples)
			if err != nil {
				return nil, err
			}
			for _, p := range []int{50, 99} {
				name := fmt.Sprintf("MCP call over %s, p%d, ms", transport, p)
				rows = append(rows, row{figure{name, percentile(ms, p)}, figure{"bdx's API", percentile(baseline, p)}})
			}
		}
		return nil, nil
	}, func(s *stage) subject { return product{s} })
	return rows, err
}

func timeMCP(ctx context.Context, server *harness.Server, transport string, samples int) ([]float64, error) {
	session, err := server.MCP(ctx, transport, server.Token)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return timeEach(samples, func() error {
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "issues.show", Arguments: map[string]string{"issue_id": harness.Issue(1)}})
		if err == nil && result.IsError {
			err = fmt.Errorf("the call was refused: %v", result.Content[0])
		}
		return err
	})
}

// timeEach returns the milliseconds that each call took, after warming up.
func timeEach(samples int, call func() error) (ms []float64, err error) {
	for range warmUp + samples {
		began := time.Now()
		if err := call(); err != nil {
			return nil, err
		}
		ms = append(ms, time.Since(began).Seconds()*1000)
	}
	return ms[warmUp:], nil
}
