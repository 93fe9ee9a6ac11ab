package harness

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Get returns the body at a path, read as the admin. Any status but 200 is an error.
func (s *Server) Get(ctx context.Context, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
	if err != nil {
		return "", err
	}
	req.Header.Set("Authorization", "Bearer "+s.Token)
	res, err := (&http.Client{Timeout: Patience}).Do(req)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if err == nil && res.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s", path, res.Status)
	}
	return string(body), err
}

// Metric returns the present value of a series, named as /metrics prints it.
func (s *Server) Metric(ctx context.Context, series string) (float64, error) {
	text, err := s.Get(ctx, "/metrics")
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, series+" "); ok {
			return strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
	}
	return 0, fmt.Errorf("/metrics has no %s", series)
}

// AwaitAlerts waits until the server has no alert left to send.
func (s *Server) AwaitAlerts(ctx context.Context) error {
	return Until(func() error {
		pending, err := s.Metric(ctx, `bdx_deliveries{status="pending"}`)
		if pending > 0 {
			return fmt.Errorf("%.0f alerts are still to be sent", pending)
		}
		return err
	})
}
