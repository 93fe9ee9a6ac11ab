package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"bdx/e2e/fakerunner"
	"bdx/models"
)

// alertLatency times a webhook from inside the transaction that gives a mission
// its final status: while the channel's workflow is still running from the last
// alert, and when it must be started. The baseline is one bare POST.
func alertLatency(ctx context.Context, size sizes) ([]row, error) {
	delays := make(chan float64, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		var alert models.Alert
		if body, err := io.ReadAll(req.Body); err == nil && json.Unmarshal(body, &alert) == nil {
			delays <- time.Since(alert.CreatedAt).Seconds() * 1000
		}
	}))
	defer receiver.Close()
	// sample returns the median delay of what n calls of send cause.
	sample := func(n int, send func() error) (float64, error) {
		var ms []float64
		for range n {
			time.Sleep(rest)
			if err := send(); err != nil {
				return 0, err
			}
			select {
			case delay := <-delays:
				ms = append(ms, delay)
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		}
		return percentile(ms, 50), nil
	}

	bare, err := sample(size.samples, func() error {
		res, err := http.Post(receiver.URL, "application/json", strings.NewReader(`{"emitted_at":"`+time.Now().Format(time.RFC3339Nano)+`"}`))
		if err != nil {
			return err
		}
		return res.Body.Close()
	})
	if err != nil {
		return nil, err
	}
	idleSamples := max(1, size.samples/10) // each waits for a workflow to end
	figures, err := onStage(size.samples+idleSamples, instant, func(s subject, _ *fakerunner.Runner) ([]figure, error) {
		issue := 0
		mission := func() error { issue++; return complete(ctx, s, issue) }
		busy, err := sample(size.samples, mission)
		if err != nil {
			return nil, err
		}
		idle, err := sample(idleSamples, func() error {
			if err := s.(product).temporal.GetWorkflow(ctx, models.ConfiguredChannel, "").Get(ctx, nil); err != nil {
				return err
			}
			time.Sleep(rest)
			return mission()
		})
		return []figure{{"final status to webhook, in a row, p50, ms", busy}, {"final status to webhook, from idle, p50, ms", idle}}, err
	}, func(s *stage) subject {
		s.server.Env = append(s.server.Env, "BDX_NOTIFY_WEBHOOK_URL="+receiver.URL, "BDX_NOTIFY_WEBHOOK_SECRET=a secret for the benchmark")
		return product{s}
	})
	var rows []row
	for _, f := range figures {
		rows = append(rows, row{f, figure{"bare POST", bare}})
	}
	return rows, err
}
