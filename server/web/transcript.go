package web

import (
	"strconv"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/command"
)

type transcriptView struct {
	missionView
	Entries []entry
	// Earlier and Later count the events on either side of those shown.
	Earlier, Later       int
	EarlierURL, LaterURL string
}

// entry is an event, or a row of tool calls.
type entry struct {
	models.Event
	Calls []*models.Event
}

type transcriptQuery struct {
	After *int `form:"after"`
}

// transcript shows one page of events, so its cost does not grow with the run.
func (s *Site) transcript(c *gin.Context, f *frame) (v transcriptView, err error) {
	q, err := readQuery[transcriptQuery](c)
	if err != nil {
		return v, err
	}
	if v.missionView, err = s.mission(c, f, "transcript"); err != nil {
		return v, err
	}
	f.Topics = []store.Topic{store.MissionTopic(v.ID)}
	if q.After == nil {
		f.Scripts = []string{"js/follow.js"}
	}
	t, err := s.Commands.Transcript(c.Request.Context(), s.Caller(c), v.ID, q.After)
	v.Entries, v.Earlier, v.Later = entries(t.Events), t.After, max(t.Total-t.After-len(t.Events), 0)
	v.EarlierURL = urlWith(c.Request.URL, "after", strconv.Itoa(max(t.After-command.TranscriptPage, 0)))
	v.LaterURL = urlWith(c.Request.URL, "after", strconv.Itoa(t.After+len(t.Events)))
	return v, err
}

// entries shows each tool call once, as it last stood, and drops a message that
// the run's result repeats. A call that its run left unfinished has no status.
func entries(events []models.Event) []entry {
	var all []entry
	running := map[string]*models.Event{}
	for _, e := range events {
		var last *entry
		if len(all) > 0 {
			last = &all[len(all)-1]
		}
		switch e.Type {
		case models.EventToolCall:
			if call := running[e.CallID]; call != nil && e.CallID != "" {
				call.Status = e.Status
				continue
			}
			if e.Status == models.ToolRunning {
				running[e.CallID] = &e
			}
			if last != nil && last.Calls != nil {
				last.Calls = append(last.Calls, &e)
			} else {
				all = append(all, entry{Event: e, Calls: []*models.Event{&e}})
			}
			continue
		case models.EventResult:
			for _, call := range running {
				if call.Status == models.ToolRunning {
					call.Status = ""
				}
			}
			clear(running)
			if last != nil && last.Type == models.EventAssistant && last.Text == e.Text {
				all = all[:len(all)-1]
			}
		}
		all = append(all, entry{Event: e})
	}
	return all
}
