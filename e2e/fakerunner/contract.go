package fakerunner

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"
)

// An action carries out a request. It returns the HTTP status and any body.
type action func(*http.Request) (int, any)

type started struct {
	AgentID  string `json:"agent_id,omitempty"`
	AgentURL string `json:"agent_url,omitempty"`
	RunID    string `json:"run_id,omitempty"`
}

func (r *Runner) launch(req *http.Request) (int, any) {
	var in struct {
		Version      int         `json:"version"`
		Name         string      `json:"name"`
		Prompt       string      `json:"prompt"`
		AutoCreatePR *bool       `json:"auto_create_pr"`
		Repository   *Repository `json:"repository"`
	}
	if !decode(req, &in) || in.Version != 1 || in.Prompt == "" || in.AutoCreatePR == nil ||
		in.Name == "" || utf8.RuneCountInString(in.Name) > 100 {
		return http.StatusBadRequest, nil
	}
	run := r.begin(&Run{Prompt: in.Prompt, Name: in.Name, Repository: in.Repository, AutoCreatePR: *in.AutoCreatePR})
	out := started{AgentID: run.AgentID, AgentURL: "https://runner.invalid/agents/" + run.AgentID}
	if !r.opts.NoRunID {
		out.RunID = run.ID
	}
	return http.StatusCreated, out
}

func (r *Runner) followUp(req *http.Request) (int, any) {
	last := r.latest(req)
	if r.opts.NoFollowUp || last == nil {
		return http.StatusNotFound, nil
	}
	var in struct {
		Version int    `json:"version"`
		Prompt  string `json:"prompt"`
	}
	if !decode(req, &in) || in.Version != 1 || in.Prompt == "" {
		return http.StatusBadRequest, nil
	}
	run := r.begin(&Run{AgentID: last.AgentID, Prompt: in.Prompt, Name: last.Name, Repository: last.Repository, AutoCreatePR: last.AutoCreatePR})
	return http.StatusCreated, started{RunID: run.ID}
}

func (r *Runner) latestRun(req *http.Request) (int, any) {
	run := r.latest(req)
	if run == nil {
		return http.StatusNotFound, nil
	}
	return http.StatusOK, started{RunID: run.ID}
}

func (r *Runner) status(req *http.Request) (int, any) {
	run := r.named(req)
	if run == nil {
		return http.StatusNotFound, nil
	}
	return http.StatusOK, run.poll()
}

func (r *Runner) cancel(req *http.Request) (int, any) {
	run := r.named(req)
	if r.opts.NoCancel || run == nil {
		return http.StatusNotFound, nil
	}
	run.Finish(Result{Status: "cancelled"})
	return http.StatusNoContent, nil
}

// begin records a new run. Its ids hold a colon, which a client must escape.
func (r *Runner) begin(run *Run) *Run {
	run.At = time.Now()
	r.mu.Lock()
	n := len(r.runs) + 1
	run.ID = fmt.Sprint("run:", n)
	if run.AgentID == "" {
		run.AgentID = fmt.Sprint("agent:", n)
	}
	r.runs = append(r.runs, run)
	r.agents[run.AgentID] = append(r.agents[run.AgentID], run)
	r.mu.Unlock()
	if r.opts.OnRun != nil {
		r.opts.OnRun(run)
	}
	return run
}

func (r *Runner) agentRuns(req *http.Request) []*Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.agents[req.PathValue("agent")]
}

func (r *Runner) latest(req *http.Request) *Run {
	if runs := r.agentRuns(req); len(runs) > 0 {
		return runs[len(runs)-1]
	}
	return nil
}

func (r *Runner) named(req *http.Request) *Run {
	runs := r.agentRuns(req)
	if i := slices.IndexFunc(runs, func(run *Run) bool { return run.ID == req.PathValue("run") }); i >= 0 {
		return runs[i]
	}
	return nil
}

// decode refuses any field that version 1 does not have.
func decode(req *http.Request, v any) bool {
	dec := json.NewDecoder(req.Body)
	dec.DisallowUnknownFields()
	return dec.Decode(v) == nil
}
