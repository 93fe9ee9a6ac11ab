// Package demo is the scripted agent behind `bdx serve --demo`. It calls no
// model and writes no code, but it does edit the ledger of its scratch project.
//
// A run is a file, and its script moves on whenever someone asks after it. So
// there is no process to lose, and a restart carries on where the file stands.
package demo

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"bdx/activities/providers"
	"bdx/models"
)

// ID is the provider's id.
const ID = "demo"

// Provider plays scripts against one project made by [Seed].
type Provider struct {
	projectDir, runsDir string
	pace                time.Duration

	mu sync.Mutex // guards the run files and the ledger
}

// New returns a provider that works on the project in projectDir and no other,
// keeps its runs in runsDir, and takes one step of a script every pace.
func New(projectDir, runsDir string, pace time.Duration) *Provider {
	return &Provider{projectDir: projectDir, runsDir: runsDir, pace: pace}
}

// Info describes the provider.
func (*Provider) Info() models.ProviderInfo {
	return models.ProviderInfo{ID: ID, Label: "Scripted demo agent", Local: true, MembersLaunch: true}
}

// Launch starts the script for job's request. Repeating it starts nothing new.
func (p *Provider) Launch(_ context.Context, job providers.Job) (providers.Handle, error) {
	return p.start(job, &run{IssueID: job.Request.IssueID})
}

// FollowUp starts the script that acts on a reply.
func (p *Provider) FollowUp(_ context.Context, job providers.Job) (providers.Handle, error) {
	previous, err := p.load(job.Previous.RunID)
	if err != nil {
		return providers.Handle{}, fmt.Errorf("%w: %w", providers.ErrRefused, err)
	}
	return p.start(job, &run{IssueID: previous.IssueID, Reply: job.Prompt})
}

func (p *Provider) start(job providers.Job, r *run) (providers.Handle, error) {
	if !sameFolder(job.Project.Dir, p.projectDir) {
		return providers.Handle{}, fmt.Errorf("%w: the scripted agent works only on the demo's own project", providers.ErrRefused)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := p.load(job.Key); err == nil {
		return handle(job), nil
	}
	r.Key, r.Request, r.Started, r.Pace = job.Key, job.Request, models.Now(), p.pace
	if r.IssueID == "" {
		r.IssueID = newIssueID(job.MissionID)
	}
	if err := p.save(r); err != nil {
		return providers.Handle{}, err
	}
	return handle(job), nil
}

// Adopt finds the run that was started under job's key.
func (p *Provider) Adopt(_ context.Context, job providers.Job) (providers.Handle, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := p.load(job.Key); err != nil {
		return providers.Handle{}, err
	}
	return handle(job), nil
}

// Status takes the steps that are due, and reports on the run.
func (p *Provider) Status(_ context.Context, h providers.Handle) (providers.Report, error) {
	r, err := p.update(h, p.advance)
	if err != nil {
		return providers.Report{}, err
	}
	return r.report(), nil
}

// Cancel stops the script where it stands, and gives up its claim.
func (p *Provider) Cancel(_ context.Context, h providers.Handle) error {
	_, err := p.update(h, func(r *run) error {
		r.end(providers.Report{Status: models.Cancelled})
		if r.Request.Implements() {
			return p.editLedger(r.IssueID, release)
		}
		return nil
	})
	return err
}

// Stream plays the run's events. The cursor counts those already delivered.
func (p *Provider) Stream(ctx context.Context, h providers.Handle, cursor string, emit providers.Emit) error {
	sent, _ := strconv.Atoi(cursor) // "" is 0
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		r, err := p.update(h, p.advance)
		if err != nil {
			return err
		}
		if sent < len(r.Events) {
			if err := emit(r.Events[sent:], strconv.Itoa(len(r.Events))); err != nil {
				return err
			}
			sent = len(r.Events)
		}
		if r.Outcome != nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
	}
}

func handle(job providers.Job) providers.Handle {
	return providers.Handle{AgentID: "scripted-" + job.MissionID, RunID: job.Key}
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
