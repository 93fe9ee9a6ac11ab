package autopilot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bdx/activities"
	"bdx/activities/git"
	"bdx/models"
	"bdx/models/plan"
	"bdx/models/store"
)

const (
	// autopilotStint is how long Work goes on before it looks for a quiet moment to return.
	autopilotStint = time.Hour
	// stepTries is how often a step may meet an error before the autopilot pauses.
	stepTries = 6
	// firstPause follows the first such error, and doubles with each one after.
	firstPause = 250 * time.Millisecond
)

// halt is an error that pauses the autopilot at once, as only a person can mend it.
type halt struct{ error }

// pilot is one stint of Work. It keeps nothing that the rows do not hold.
type pilot struct {
	*Autopilots
	id    string
	store *store.Store

	busy     map[string]bool // the issues with a step under way
	finished chan string     // where each such step reports
	queue    chan struct{}   // held to move the integration branch
}

func newPilot(a *Autopilots, id string) *pilot {
	return &pilot{Autopilots: a, id: id, store: a.Missions.Store, busy: map[string]bool{}, finished: make(chan string), queue: make(chan struct{}, 1)}
}

// fly looks at the rows whenever they change, and starts what is due.
func (p *pilot) fly(ctx context.Context) (over bool, err error) {
	a, err := p.store.Read(ctx).Autopilot(p.id)
	if err != nil {
		return false, err
	}
	if err := p.Missions.Ledgers.Refresh(ctx, a.ProjectID); models.CodeOf(err) == models.Unavailable {
		return false, err
	}
	changed, stop := p.store.Subscribe(store.TopicAutopilots, store.TopicAdmission, store.TopicPullRequests,
		store.TopicMissions, store.TopicProjects, store.IssuesTopic(a.ProjectID))
	defer stop()
	steps, interrupt := context.WithCancel(ctx)
	defer func() {
		for interrupt(); len(p.busy) > 0; {
			delete(p.busy, <-p.finished)
		}
	}()

	for began, stopping := time.Now(), a.State == models.AutopilotStopping; len(p.busy) > 0 || time.Since(began) < autopilotStint; {
		if a, err = p.store.Read(ctx).Autopilot(p.id); err != nil {
			return false, err
		}
		switch {
		case a.State.Final():
			return true, nil
		case a.State == models.AutopilotStopping && !stopping:
			return false, nil // which interrupts the steps; the next stint winds down
		case a.State != models.AutopilotPaused:
			if over, err := p.look(steps, a); over || err != nil {
				return over, err
			}
		}
		select {
		case <-changed:
		case issue := <-p.finished:
			delete(p.busy, issue)
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	return false, nil
}

// look starts each step that is due and takes new issues, or reports that
// neither will ever be needed again.
func (p *pilot) look(ctx context.Context, a *models.Autopilot) (over bool, err error) {
	r := p.store.Read(ctx)
	project, err := r.Project(a.ProjectID)
	if project.Machine != "" && project.Machine != p.store.Machine() {
		return false, activities.ErrElsewhere
	}
	if err := cmp.Or(err, p.canRun(r, a)); err != nil && a.State == models.AutopilotRunning {
		return false, p.pauseIfRefused(ctx, err)
	}
	tasks, missions, err := r.Tasks(a.ID)
	if err != nil {
		return false, err
	}
	for _, t := range tasks {
		if p.busy[t.IssueID] {
			continue
		}
		j := &job{pilot: p, a: a, project: project, Task: t, m: missions[t.MissionID]}
		step, err := j.next(r)
		if err != nil {
			return false, err
		}
		if step != nil {
			p.busy[t.IssueID] = true
			go func() {
				j.take(ctx, step)
				p.finished <- t.IssueID
			}()
		}
	}

	idle := len(p.busy) == 0 && !slices.ContainsFunc(tasks, func(t models.Task) bool { return t.Stage.Active() })
	if a.State == models.AutopilotStopping {
		return idle, nil
	}
	if project.Ledger.Stale != "" && idle {
		return false, p.awaitLedger(ctx, project)
	}
	free, err := p.freePlaces(r, a, tasks, missions)
	if free <= 0 || err != nil || project.Ledger.Stale != "" {
		return false, err
	}
	survey, err := r.Survey(a)
	if err != nil {
		return false, err
	}
	ready := survey.Ready()
	return idle && len(ready)+len(survey.Epics) == 0, errors.Join(
		p.pick(ctx, survey.Epics, models.StageFinishing),
		p.pick(ctx, ready[:min(free, len(ready))], models.StageStarting),
	)
}

// canRun returns Forbidden if a change of settings keeps the autopilot from going on.
func (p *pilot) canRun(r store.Reader, a *models.Autopilot) error {
	if a.Local && p.Workshop == nil {
		return models.Errorf(models.Forbidden, "provider %s is no longer enabled", a.Provider)
	}
	return r.CheckPolicy(a.ProjectID, models.Request{Operation: models.OpTackle})
}

// freePlaces returns how many more issues may be taken. One that waits for a
// person gives up its place, unless what it waits for would hold any other too.
func (p *pilot) freePlaces(r store.Reader, a *models.Autopilot, tasks []models.Task, missions map[string]models.Mission) (int, error) {
	free := a.Parallel
	for _, t := range tasks {
		switch m := missions[t.MissionID]; {
		case !t.Stage.Active() || t.Stage == models.StageAsking || t.Stage == models.StageReviewing:
		case m.Attention != models.AttentionBudget:
			free--
		default:
			allowances, err := r.Allowances(p.Config, m.Record)
			if err != nil || slices.ContainsFunc(allowances, func(a models.Allowance) bool { return a.Shared() && a.Exhausted() != "" }) {
				return 0, err
			}
		}
	}
	return free, nil
}

// pick commits a task for each entry, which is the claim on dispatching it.
func (p *pilot) pick(ctx context.Context, entries []plan.Entry, stage models.Stage) error {
	if len(entries) == 0 {
		return nil
	}
	return p.update(ctx, p.id, func(tx *store.Tx, a *models.Autopilot) (err error) {
		for _, e := range entries {
			if a.State == models.AutopilotRunning && err == nil {
				err = tx.SaveTask(models.Task{AutopilotID: p.id, IssueID: e.IssueID, Title: e.Title, Blockers: e.Blockers, Stage: stage})
			}
		}
		return err
	})
}

// awaitLedger gives an unreadable ledger a moment to come back, and then pauses.
func (p *pilot) awaitLedger(ctx context.Context, project models.Project) error {
	return p.persist(ctx, func() error {
		if err := p.Missions.Ledgers.Refresh(ctx, project.ID); err != nil {
			return err
		}
		now, err := p.store.Read(ctx).Project(project.ID)
		if now.Ledger.Stale != "" {
			return errors.New("the ledger cannot be read: " + now.Ledger.Stale)
		}
		return err
	})
}

// persist tries act until it works. If it does not, the autopilot pauses: an
// error is the machine's or the ledger's, and no failure of an issue.
func (p *pilot) persist(ctx context.Context, act func() error) error {
	for try := 1; ; try++ {
		err := act()
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if _, halted := errors.AsType[halt](err); halted || errors.Is(err, git.ErrCheckedOut) || try == stepTries {
			return p.update(ctx, p.id, func(tx *store.Tx, a *models.Autopilot) error { return p.pause(tx, a, err.Error()) })
		}
		p.Missions.Log.Warn("an autopilot's step failed, and will be tried again", "autopilot", p.id, "error", err)
		select {
		case <-time.After(firstPause << try):
		case <-ctx.Done():
		}
	}
}

func (p *pilot) pauseIfRefused(ctx context.Context, err error) error {
	if models.CodeOf(err) == models.Unavailable {
		return fmt.Errorf("autopilot %s: %w", p.id, err)
	}
	return p.persist(ctx, func() error { return halt{err} })
}
