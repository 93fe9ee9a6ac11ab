package activities

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"bdx/models"
	"bdx/models/store"
)

// digestExamples is how many missions of each outcome a digest names.
const digestExamples = 5

// RaiseDigest raises a digest for each project that has had work, or one that
// says there was none. A repeat with the same key adds nothing.
func (a *Alerts) RaiseDigest(ctx context.Context, key string) error {
	r := a.Store.Read(ctx)
	plan, err := r.DigestPlan()
	if err != nil {
		return err
	}
	title, period := "the last 7 days", 7*24*time.Hour
	if plan.Day == models.DigestDaily {
		title, period = "the last 24 hours", 24*time.Hour
	}
	since := models.Now().Add(-period)
	work, err := r.WorkSince(since)
	if err != nil {
		return err
	}
	var alerts []models.Alert
	for _, w := range work {
		text, err := a.describeWork(r, w, since)
		if err != nil {
			return err
		}
		alerts = append(alerts, models.Alert{ProjectID: w.ProjectID, Title: w.ProjectID + ", " + title, Text: text})
	}
	if alerts == nil {
		alerts = []models.Alert{{Title: title, Text: "No mission ran."}}
	}
	return a.Store.Write(ctx, func(tx *store.Tx) error {
		for _, alert := range alerts {
			alert.Key, alert.Kind, alert.Path = key+"/"+alert.ProjectID, models.WeeklyDigest, "/missions"
			if err := tx.RaiseAlert(alert); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *Alerts) describeWork(r store.Reader, w models.Work, since time.Time) (string, error) {
	text := fmt.Sprintf("%d succeeded, %d failed, %d cancelled, %d unfinished.\nCost: %s.\n",
		w.Succeeded, w.Failed, w.Cancelled, w.Live, cmp.Or(w.Usage.String(), "not reported"))
	for _, status := range []models.Status{models.Failed, models.Succeeded} {
		missions, err := r.EndedSince(w.ProjectID, status, since, digestExamples)
		if err != nil {
			return "", err
		}
		for _, m := range missions {
			line := fmt.Sprintf("%s: %s %.80s", status, m.IssueID, m.Title)
			if m.ErrorMessage != "" {
				line += fmt.Sprintf(" (%.100s)", m.ErrorMessage)
			}
			text += "\n" + strings.Join(strings.Fields(line), " ")
		}
	}
	return strings.TrimSpace(text), nil
}
