package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"

	"bdx/models"
)

// localAlert times an agent's last words until a webhook has the alert, which
// quotes them. Missions are far enough apart for each to find the channel idle.
func localAlert(ctx context.Context, size sizes) ([]row, error) {
	type arrival struct {
		models.Alert
		at time.Time
	}
	arrivals := make(chan arrival, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		a := arrival{at: time.Now()}
		if json.NewDecoder(req.Body).Decode(&a.Alert) == nil {
			arrivals <- a
		}
	}))
	defer receiver.Close()
	r, err := besideFloor(ctx, size, "exit to webhook alert, no change", 1, []string{"sh sleep 1", "now"}, func(mission) (time.Duration, error) {
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case a := <-arrivals:
			exited, err := strconv.ParseInt(a.Text, 10, 64)
			if err != nil {
				return 0, fmt.Errorf("the alert is %s: %s", a.Kind, a.Text)
			}
			return a.at.Sub(time.Unix(0, exited)), nil
		}
	}, "BDX_NOTIFY_WEBHOOK_URL="+receiver.URL, "BDX_NOTIFY_WEBHOOK_SECRET=a secret for the benchmark")
	if err != nil {
		return nil, err
	}
	return []row{{figure: r.figure}}, nil
}
