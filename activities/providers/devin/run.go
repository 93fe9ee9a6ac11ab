package devin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"bdx/activities/providers"
	"bdx/models"
)

// run names a stretch of a session: firstRun, or a follow-up's key and the
// time of its claim.
type run string

const firstRun run = "first"

func followUpRun(job providers.Job) run {
	return run(fmt.Sprintf("%s.%d", job.Key, job.ClaimedAt.Unix()))
}

// signature ends the message that begins the run.
func (r run) signature() string { return "(bdx follow-up " + string(r) + ")" }

// age is the time since a follow-up was claimed.
func (r run) age() time.Duration {
	_, claimed, _ := strings.Cut(string(r), ".")
	seconds, _ := strconv.ParseInt(claimed, 10, 64) // followUpRun wrote it
	return time.Since(time.Unix(seconds, 0))
}

// replies returns what Devin has said since the run began, and whether the
// message that begins it has arrived.
func (p *Provider) replies(ctx context.Context, h providers.Handle) (said []string, delivered bool, err error) {
	all, err := p.api.messages(ctx, h.AgentID)
	r := run(h.RunID)
	delivered = err == nil && r == firstRun
	for _, m := range all {
		switch {
		case m.Source != "devin":
			delivered = delivered || strings.Contains(m.Text, r.signature())
		case delivered:
			said = append(said, m.Text)
		}
	}
	return said, delivered, err
}

// questionMark matches one that ends a sentence, unlike a URL's.
var questionMark = regexp.MustCompile(`\?(\W|$)|？`)

// Status implements providers.Provider.
func (p *Provider) Status(ctx context.Context, h providers.Handle) (providers.Report, error) {
	s, err := p.api.session(ctx, h.AgentID)
	if err != nil {
		return providers.Report{}, err
	}
	if r := run(h.RunID); r != firstRun && s.report().Stopped() && !s.over() {
		// The session may still show how the last run ended. Only a state that
		// is read after Devin's first reply belongs to this one.
		said, _, err := p.replies(ctx, h)
		if err != nil {
			return providers.Report{}, err
		}
		if len(said) == 0 {
			return unanswered(s.report(), r.age()), nil
		}
		if s, err = p.api.session(ctx, h.AgentID); err != nil {
			return providers.Report{}, err
		}
	}
	report := s.report()
	if !report.Stopped() {
		return report, nil
	}
	said, _, err := p.replies(ctx, h)
	if len(said) > 0 {
		report.Summary = said[len(said)-1]
		// Devin often waits for its user when its work is done, too.
		if report.PRURL != "" && !questionMark.MatchString(report.Summary) {
			report.Question = false
		}
	}
	return report, err
}

// unanswered reports on a follow-up that a resting session has not taken up.
// A limit or a fault is believed once it has lasted; a success never is.
func unanswered(resting providers.Report, waited time.Duration) providers.Report {
	switch {
	case waited < settleTime:
		return providers.Report{Status: models.Launched}
	case resting.Status == models.Succeeded:
		return providers.Report{Status: models.Launched, Stalled: "Devin has not answered the follow-up"}
	}
	return resting
}

// Stream implements providers.Streamer. The cursor counts the replies delivered.
func (p *Provider) Stream(ctx context.Context, h providers.Handle, cursor string, emit providers.Emit) error {
	sent, _ := strconv.Atoi(cursor) // "" is 0
	said, _, err := p.replies(ctx, h)
	if err != nil || len(said) <= sent {
		return err
	}
	var events []models.Event
	for _, text := range said[sent:] {
		events = append(events, models.Event{Type: models.EventAssistant, Text: text})
	}
	return emit(events, strconv.Itoa(len(said)))
}

// PollsEvents implements providers.Poller.
func (*Provider) PollsEvents() {}

// passingLimits are the reasons for a suspension that time or a top-up lifts.
var passingLimits = []string{
	"usage_limit_exceeded", "org_usage_limit_exceeded", "user_usage_limit_exceeded", "out_of_credits", "out_of_quota",
}

// over reports whether no message can wake the session.
func (s session) over() bool { return s.Status == "exit" || s.Status == "error" }

// report reads the session's state. One that bdx does not know counts as live.
func (s session) report() (r providers.Report) {
	if n := len(s.PullRequests); n > 0 {
		r.PRURL = s.PullRequests[n-1].URL
	}
	switch suspended := s.Status == "suspended"; {
	case s.Status == "new", s.Status == "claimed", s.Status == "resuming":
		r.Status = models.Launched
	case s.Status == "error", s.Detail == "error":
		r.Status, r.Error = models.Failed, "The Devin session ended in an error."
	case s.Status == "exit" && slices.Contains(s.Tags, cancelledTag):
		r.Status = models.Cancelled
	case s.Detail == "finished":
		r.Status = models.Succeeded
	case s.Status == "exit":
		r.Status, r.Error = models.Failed, "The Devin session expired or was ended before bdx saw it finish."
	case s.Detail == "waiting_for_user":
		r.Status, r.Question = models.Succeeded, true
	case suspended && slices.Contains(passingLimits, s.Detail):
		r.Status = models.Queued
	case suspended:
		r.Status, r.Error = models.Failed, fmt.Sprintf("Devin suspended the session (%s) before bdx saw it finish. A follow-up can wake it.", s.Detail)
	case s.Detail == "waiting_for_approval":
		r.Status, r.Stalled = models.Running, "Devin waits for an approval on the session's page"
	default:
		r.Status = models.Running
	}
	return r
}
