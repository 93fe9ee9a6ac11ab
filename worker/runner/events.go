package runner

import (
	"net/http"
	"strconv"
	"time"

	"bdx/activities/providers/webhook/contract"
	"bdx/models"
	"bdx/models/store"
)

const (
	// holdFor is how long a request waits for news, within the caller's timeout.
	holdFor = 10 * time.Second
	// A page ends at either bound, which keeps it within the caller's limit.
	pageEvents = 200
	pageBytes  = 256 << 10
)

// events answers as soon as the run has events past the cursor, has changed
// what it waits for, or is over.
func (r *Runner) events(req *http.Request, _ []byte) (any, error) {
	cursor, err := strconv.ParseInt(req.PathValue("cursor"), 10, 64)
	if err != nil {
		return nil, models.Errorf(models.BadRequest, "the cursor must be 0, or one that the runner gave")
	}
	id, rows := req.PathValue("agent"), r.Missions.Store.Read(req.Context())
	receipt, err := rows.RunReceipt(id, runNumber(req))
	if err != nil {
		return nil, err
	}
	changed, stop := r.Missions.Store.Subscribe(store.MissionTopic(id))
	defer stop()

	var before *models.Mission
	for timeout := time.After(holdFor); ; {
		m, err := rows.Mission(id) // first, so that no event of a run that is over is missed
		if err != nil {
			return nil, err
		}
		page, err := readPage(rows, receipt, cursor)
		if err != nil || len(page.Events) > 0 || page.More || over(m, receipt.RunNumber) || before != nil && m.WaitReason != before.WaitReason {
			return page, err
		}
		before = m
		select {
		case <-changed:
		case <-timeout:
			return page, nil
		case <-req.Context().Done():
			return page, nil
		}
	}
}

// readPage returns a run's events after cursor. They lie between its prompt and
// its result, both of which the caller has in other ways.
func readPage(rows store.Reader, run models.Receipt, cursor int64) (contract.Events, error) {
	events, err := rows.Events(run.MissionID, max(cursor, run.EventSeq+1), pageEvents)
	page := contract.Events{Events: []models.Event{}, More: len(events) == pageEvents}
	size := 0
	for _, event := range events {
		if ended := event.Type == models.EventResult || event.Type == models.EventUser; ended || size > pageBytes {
			page.More = !ended
			break
		}
		size += len(event.Text) + len(event.Message)
		page.Events, cursor = append(page.Events, event), event.Seq
	}
	page.Cursor = strconv.FormatInt(cursor, 10)
	return page, err
}
