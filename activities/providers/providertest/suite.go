// Package providertest is the conformance suite that every provider passes.
package providertest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers"
	"bdx/models"
)

// Script is what the suite needs an agent to do.
type Script string

// The scripts.
const (
	Succeed Script = "succeed" // finish, with a summary
	Fail    Script = "fail"    // end in an error
	Hang    Script = "hang"    // work until cancelled
)

// Subject is a provider under test, with whatever stands behind it.
type Subject struct {
	// Open returns a new instance on the same back end, as a restart would.
	Open func() providers.Provider
	// Arrange alters job, or the back end, so that its agent follows script.
	Arrange func(job *providers.Job, script Script)
	// Secret is a credential that the provider holds, if any.
	Secret string
}

const patience = time.Minute

// Run runs the suite, calling setUp once for each case.
func Run(t *testing.T, setUp func(t *testing.T) Subject) {
	for name, test := range map[string]func(*suite){
		"succeeds":                    (*suite).succeeds,
		"fails":                       (*suite).fails,
		"cancels after a restart":     (*suite).cancels,
		"follows up":                  (*suite).followsUp,
		"adopts only what it started": (*suite).adopts,
		"resumes its stream":          (*suite).streams,
		"knows what it does not know": (*suite).unknownRun,
	} {
		t.Run(name, func(t *testing.T) { test(&suite{T: t, Subject: setUp(t)}) })
	}
}

type suite struct {
	*testing.T
	Subject
}

func (s *suite) succeeds() {
	h := s.launch(s.job(Succeed))
	report := s.await(&h, models.Status.Final)
	assert.Equal(s, models.Succeeded, report.Status, report.Error)
	assert.NotEmpty(s, report.Summary)
	assert.Empty(s, report.Error)
	assert.Equal(s, models.Succeeded, s.await(&h, models.Status.Final).Status, "a final status must stick")
}

func (s *suite) fails() {
	h := s.launch(s.job(Fail))
	report := s.await(&h, models.Status.Final)
	assert.Equal(s, models.Failed, report.Status)
	assert.NotEmpty(s, report.Error)
}

func (s *suite) cancels() {
	canceller := ability[providers.Canceller](s)
	h := s.launch(s.job(Hang))
	s.await(&h, func(status models.Status) bool { return status == models.Running })
	require.NoError(s, canceller.Cancel(s.Context(), h))
	assert.Equal(s, models.Cancelled, s.await(&h, models.Status.Final).Status)
	assert.NoError(s, canceller.Cancel(s.Context(), h), "a repeated cancel must be harmless")
}

func (s *suite) followsUp() {
	upper := ability[providers.FollowUpper](s)
	first := s.job(Succeed)
	h := s.launch(first)
	s.await(&h, models.Status.Final)

	next := first
	next.Key, next.Previous, next.Prompt = first.MissionID+"-2-1", h, "One more thing."
	s.Arrange(&next, Succeed)
	second, err := upper.FollowUp(s.Context(), next)
	require.NoError(s, err)
	assert.Equal(s, h.AgentID, second.AgentID, "a follow-up stays with its agent")
	assert.Equal(s, models.Succeeded, s.await(&second, models.Status.Final).Status)
	assert.NotEqual(s, h.RunID, second.RunID)
}

func (s *suite) adopts() {
	adopter := ability[providers.Adopter](s)
	_, err := adopter.Adopt(s.Context(), s.job(Succeed))
	if errors.Is(err, providers.ErrUnsupported) {
		s.Skip("this back end has nothing to adopt")
	}
	require.ErrorIs(s, err, providers.ErrUnknownRun)

	job := s.job(Succeed)
	h := s.launch(job)
	adopted, err := adopter.Adopt(s.Context(), job)
	require.NoError(s, err)
	assert.Equal(s, h.AgentID, adopted.AgentID)
	assert.Equal(s, models.Succeeded, s.await(&adopted, models.Status.Final).Status)
}

// streams breaks the stream after every batch, and checks that the pieces add
// up to what an unbroken one delivers.
func (s *suite) streams() {
	streamer := ability[providers.Streamer](s)
	h := s.launch(s.job(Succeed))
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()

	errBreak := errors.New("break")
	collect := func(after error) (all []models.Event) {
		cursor, over := "", false
		for {
			err := streamer.Stream(ctx, h, cursor, func(events []models.Event, next string) error {
				all, cursor = append(all, events...), next
				return after
			})
			switch {
			case errors.Is(err, providers.ErrUnsupported):
				s.Skip("this back end has no live events")
			case errors.Is(err, errBreak):
				continue
			}
			require.NoError(s, err)
			if over {
				return all
			}
			over = s.await(&h, func(models.Status) bool { return true }).Status.Final()
		}
	}
	pieces := collect(errBreak)
	require.NotEmpty(s, pieces)
	assert.Equal(s, collect(nil), pieces)
}

func (s *suite) unknownRun() {
	_, err := s.Open().Status(s.Context(), providers.Handle{AgentID: "nobody", RunID: "nothing"})
	require.ErrorIs(s, err, providers.ErrUnknownRun)
	if s.Secret != "" {
		assert.NotContains(s, err.Error(), s.Secret)
	}
}

func ability[T any](s *suite) T {
	able, ok := s.Open().(T)
	if !ok {
		s.Skipf("the provider is no %T", new(T))
	}
	return able
}

func (s *suite) job(script Script) providers.Job {
	req := models.Request{Operation: models.OpTackle, IssueID: "app-1", IdempotencyKey: rand.Text()}
	m := models.NewMission(models.Operator, "app", "", req)
	job := providers.Job{
		Key:         fmt.Sprintf("%s-1-1", m.ID),
		ClaimedAt:   time.Now().Add(-time.Hour),
		MissionID:   m.ID,
		Name:        "Tackle app-1",
		Prompt:      "Do the work.",
		IssueID:     req.IssueID,
		LedgerActor: m.LedgerActor(),
		TimeLimit:   time.Hour,
		Project:     models.Project{ID: "app", Name: "app"},
		Request:     req,
	}
	s.Arrange(&job, script)
	return job
}

func (s *suite) launch(job providers.Job) providers.Handle {
	h, err := s.Open().Launch(s.Context(), job)
	require.NoError(s, err)
	require.NotEmpty(s, h.AgentID)
	return h
}

// await polls, through a new instance, until the run's status is as wanted.
func (s *suite) await(h *providers.Handle, want func(models.Status) bool) providers.Report {
	p := s.Open()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		report, err := p.Status(s.Context(), *h)
		require.NoError(s, err)
		if report.RunID != "" {
			h.RunID = report.RunID
		}
		if want(report.Status) {
			return report
		}
		require.False(s, report.Status.Final() || time.Now().After(deadline), "the run is %s: %s", report.Status, report.Error)
	}
}
