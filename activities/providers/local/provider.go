package local

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"bdx/activities/process"
	"bdx/activities/providers"
	"bdx/models"
)

const (
	// lookEvery is how often Stream returns, for Status to look for a stall.
	lookEvery = time.Second
	// maxBatch bounds the lines whose events are stored together.
	maxBatch = 256
)

// provider is one kind of agent on a host. A handle's AgentID is the mission's
// id, and its RunID the job's key.
type provider struct {
	*Host
	agent
	id string
}

func (p provider) Info() models.ProviderInfo {
	return models.ProviderInfo{ID: p.id, Label: p.label, Local: true, Unsandboxed: p.unsandboxed, CapsCost: p.capFlag != ""}
}

func (p provider) FollowUp(ctx context.Context, job providers.Job) (providers.Handle, error) {
	return p.Launch(ctx, job)
}

func (p provider) Adopt(ctx context.Context, job providers.Job) (providers.Handle, error) {
	_, err := p.attach(ctx, handleOf(job))
	return handleOf(job), err
}

// Status reports that a run has stopped only once its work has been collected.
func (p provider) Status(ctx context.Context, h providers.Handle) (providers.Report, error) {
	r, err := p.attach(ctx, h)
	if err != nil {
		return providers.Report{}, err
	}
	state, err := r.process.State()
	if state.Exit != nil {
		return r.wait(ctx)
	}
	report := providers.Report{Status: models.Running, Usage: r.usageSoFar()}
	if state.Stalled {
		report.Stalled = fmt.Sprintf("The agent has said nothing for %v.", p.cfg.Agents.StallAfter)
	}
	return report, err
}

// Stream uses an offset into the agent's output as its cursor.
func (p provider) Stream(ctx context.Context, h providers.Handle, cursor string, emit providers.Emit) error {
	r, err := p.attach(ctx, h)
	if err != nil {
		return err
	}
	offset, _ := strconv.ParseInt(cursor, 10, 64) // "" is the start
	for look, over := time.After(lookEvery), false; ; {
		events, end, more := r.eventsAfter(offset)
		if len(events) > 0 {
			if err := emit(events, strconv.FormatInt(end, 10)); err != nil {
				return err
			}
			offset = end
			continue
		}
		if over {
			return r.err
		}
		select {
		case <-more:
		case <-r.done:
			over = true
		case <-look:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p provider) Cancel(ctx context.Context, h providers.Handle) error {
	r, err := p.attach(ctx, h)
	if err == nil {
		_, err = r.process.Stop(ctx, process.Cancelled)
	}
	return err
}

func (p provider) Preview(job providers.Job) string {
	c, err := p.command(p.Host, p.cfg.Projects[job.Project.ID], "", "")
	if err != nil {
		return "It cannot start: " + err.Error()
	}
	lines := []string{fmt.Sprintf("Command: %q", c.argv)}
	if setup := p.cfg.Projects[job.Project.ID].Setup; setup != "" {
		lines = append(lines, "Setup: "+setup)
	}
	if job.Project.Dir != "" {
		lines = append(lines, "In a clone of: "+job.Project.Dir)
	}
	return strings.Join(lines, "\n")
}

func handleOf(job providers.Job) providers.Handle {
	return providers.Handle{AgentID: job.MissionID, RunID: job.Key}
}
