package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	"bdx/models"
)

// receiver is the webhook that gets the alerts.
type receiver struct {
	*httptest.Server
	down, leaked atomic.Bool

	alerts sync.Map // an event's id to its news, as an alert may arrive twice
}

// news is what an alert tells.
type news struct {
	mission   string
	kind      models.AlertKind
	attention models.Attention
}

func newReceiver() *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body) // one that is cut short is not JSON
		if bytes.Contains(body, []byte(canary)) {
			r.leaked.Store(true)
		}
		var alert models.Alert
		if r.down.Load() || json.Unmarshal(body, &alert) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.alerts.Store(alert.ID, news{alert.MissionID, alert.Kind, alert.Attention})
	}))
	return r
}

// heard counts the distinct alerts that told each thing.
func (r *receiver) heard() map[news]int {
	counts := map[news]int{}
	for _, told := range r.alerts.Range {
		counts[told.(news)]++
	}
	return counts
}
