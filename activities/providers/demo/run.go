package demo

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"bdx/activities/providers"
	"bdx/models"
)

// run is the stored state of one run.
type run struct {
	Key     string
	Request models.Request
	IssueID string // the issue worked on, or the one being filed
	Reply   string // set for a follow-up
	Started time.Time
	Pace    time.Duration

	Events  []models.Event    // one for each step taken
	Outcome *providers.Report // nil while the run is live
}

func (r *run) report() providers.Report {
	if r.Outcome == nil {
		return providers.Report{Status: models.Running}
	}
	return *r.Outcome
}

func (r *run) end(outcome providers.Report) {
	outcome.DurationMS = new(time.Since(r.Started).Milliseconds())
	r.Outcome = &outcome
}

// advance takes the steps that are due, and ends the run after the last.
func (p *Provider) advance(r *run) error {
	s := scriptFor(r)
	for _, next := range s.steps[min(len(r.Events), len(s.steps)):] {
		if time.Since(r.Started) < time.Duration(len(r.Events))*r.Pace*s.slowness {
			return nil
		}
		if next.edit != nil {
			if err := p.editLedger(r.IssueID, next.edit); err != nil {
				r.end(providers.Report{Status: models.Failed, Error: err.Error()})
				return nil
			}
		}
		r.Events = append(r.Events, next.event)
	}
	r.end(s.outcome)
	return nil
}

// update applies change to a run that is still live, and stores any progress.
func (p *Provider) update(h providers.Handle, change func(*run) error) (*run, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r, err := p.load(h.RunID)
	if err != nil || r.Outcome != nil {
		return r, err
	}
	taken := len(r.Events)
	if err := change(r); err != nil || (len(r.Events) == taken && r.Outcome == nil) {
		return r, err
	}
	return r, p.save(r)
}

func (p *Provider) load(key string) (*run, error) {
	raw, err := os.ReadFile(p.runPath(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, providers.ErrUnknownRun
	}
	if err != nil {
		return nil, err
	}
	r := new(run)
	return r, json.Unmarshal(raw, r)
}

func (p *Provider) save(r *run) error {
	raw, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(p.runsDir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(p.runPath(r.Key), raw, 0o600)
}

func (p *Provider) runPath(key string) string { return filepath.Join(p.runsDir, key+".json") }
