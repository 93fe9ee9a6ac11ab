package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/models"
)

// fault is a way for a runner to misbehave, and how bdx must word it.
type fault struct {
	hook fakerunner.Hook
	says string
}

func faults(t *testing.T) map[string]fault {
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	t.Cleanup(func() {
		elsewhere.Close()
		assert.False(t, followed.Load(), "a redirect was followed")
	})
	redirect := func(w http.ResponseWriter, req *http.Request, _ http.HandlerFunc) {
		http.Redirect(w, req, elsewhere.URL, http.StatusTemporaryRedirect)
	}
	flood := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		megabyte := bytes.Repeat([]byte(" "), 1<<20)
		for range 100 {
			_, _ = w.Write(megabyte) // bdx should hang up early
		}
	}
	return map[string]fault{
		"redirects":          {redirect, "redirect"},
		"answers 100 MB":     {flood, "larger than"},
		"answers garbage":    {fakerunner.Answer(http.StatusOK, "<html>\x00\xff"), "not the JSON"},
		"answers wrong JSON": {fakerunner.Answer(http.StatusOK, `{"agent_id":"a b","status":"dancing"}`), "no valid"},
		"answers 500":        {fakerunner.Answer(http.StatusInternalServerError, ""), "500"},
		"hangs up":           {fakerunner.HangUp, "broke"},
	}
}

func TestFaultyLaunchFailsAndIsNotRepeated(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})
	for name, fault := range faults(t) {
		t.Run(name, func(t *testing.T) {
			r.hook(t, fakerunner.Launch, fault.hook)
			m := r.Await(t, r.tackle(t), models.Failed)
			assert.Contains(t, m.ErrorMessage, fault.says)
			r.awaitWorkflow(t, m)
			assert.Equal(t, r.missionCount(t), r.runner.Calls(fakerunner.Launch))
		})
	}
	r.finished(t)
}

func TestFaultyStatusEndsInATrueStatus(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{}, "BDX_DISPATCH_LOST_AFTER=400ms")
	for name, fault := range faults(t) {
		t.Run(name, func(t *testing.T) {
			m, _ := r.running(t)
			r.hook(t, fakerunner.Status, fault.hook)
			m = r.Await(t, m, models.Failed)
			assert.Contains(t, m.ErrorMessage, fault.says)
			assert.Contains(t, m.ErrorMessage, "may still be working")
		})
	}
	t.Run("forgets the run", func(t *testing.T) {
		m, _ := r.running(t)
		r.runner.Forget()
		assert.Contains(t, r.Await(t, m, models.Failed).ErrorMessage, "does not know the run")
	})
	t.Run("goes down", func(t *testing.T) {
		m, _ := r.running(t)
		r.runner.Down()
		assert.Contains(t, r.Await(t, m, models.Failed).ErrorMessage, "lost track")
	})
}

func TestSlowRunnerHoldsUpNothingElse(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})
	var stuck models.Record
	r.holdOne(t, fakerunner.Launch, fakerunner.BeforeActing, func() { stuck = r.tackle(t) })
	r.finished(t)
	stuck = r.Await(t, stuck, models.Failed)
	assert.Contains(t, stuck.ErrorMessage, "launch outcome unknown")
	assert.Contains(t, stuck.ErrorMessage, "did not answer")
}

func TestOutageIsWaitedOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{NoRunID: true})
	live, _ := r.running(t)
	r.runner.Down()
	waiting, unwanted := r.tackle(t), r.tackle(t)
	r.AwaitRecord(t, waiting, func(m models.Record) bool { return m.WaitReason != "" })
	r.cancel(t, unwanted)
	r.Await(t, unwanted, models.Cancelled)

	require.NoError(t, r.runner.Up())
	r.finish(t, live, 1, "done")
	r.finish(t, waiting, 1, "done")
	assert.Len(t, r.runner.Runs(), 2)
}

func TestLimitsEndAMission(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{}, "BDX_DISPATCH_RUN_LIMIT=500ms", "BDX_DISPATCH_LAUNCH_PATIENCE=500ms")
	t.Run("a run past its time is stopped", func(t *testing.T) {
		m := r.Await(t, r.tackle(t), models.Failed)
		assert.Contains(t, m.ErrorMessage, "time limit")
		assert.True(t, r.run(t, m, 1).Cancelled())
	})
	t.Run("a runner that stays down fails the launch", func(t *testing.T) {
		r.runner.Down()
		assert.Contains(t, r.Await(t, r.tackle(t), models.Failed).ErrorMessage, "unreachable")
	})
}

func TestMissingAbilitiesLeaveTheStatusTrue(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{NoCancel: true, NoFollowUp: true})
	temporal := r.temporal(t)
	for name, cancel := range map[string]func(*testing.T, models.Record){
		"cancel through the API": r.cancel,
		"cancel signal": func(t *testing.T, m models.Record) {
			require.NoError(t, temporal.SignalWorkflow(t.Context(), m.ID, "", models.SignalCancel, nil))
		},
		"native cancel": func(t *testing.T, m models.Record) {
			require.NoError(t, temporal.CancelWorkflow(t.Context(), m.ID, ""))
		},
		"terminate": func(t *testing.T, m models.Record) {
			require.NoError(t, temporal.TerminateWorkflow(t.Context(), m.ID, "", "enough"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, _ := r.running(t)
			cancel(t, m)
			r.awaitRemark(t, m, "does not support cancel")
			assert.False(t, r.Await(t, m, models.Running).CancelRequested)
			r.finish(t, m, 1, "carried on")
			assert.Len(t, r.Said(t, m, models.FromSystem), 1)
		})
	}
	t.Run("follow-up", func(t *testing.T) {
		m := r.finished(t)
		r.followUp(t, m, "more")
		r.awaitRemark(t, m, "does not support follow-up")
		assert.Equal(t, m.ResultSummary, r.Await(t, m, models.Succeeded).ResultSummary)
	})
}
