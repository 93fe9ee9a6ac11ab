package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// digestSchedule is the id of the digest's Temporal Schedule.
const digestSchedule = "digest"

// KeepDigestSchedule makes Temporal's schedule agree with the stored plan until
// ctx ends. There is a schedule only while some channel takes digests.
func (w *Worker) KeepDigestSchedule(ctx context.Context) {
	r := w.reconciler
	changed, stop := r.missions.Store.Subscribe(store.TopicChannels)
	defer stop()
	for {
		again := time.Hour // in case somebody deletes it
		if err := r.scheduleDigest(ctx); err != nil {
			r.report(ctx, err)
			again = sweepEvery
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(again):
		}
	}
}

func (r *reconciler) scheduleDigest(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*callTimeout)
	defer cancel()
	wanted, err := digestOptions(r.missions.Store.Read(ctx))
	if err != nil {
		return err
	}
	schedule := r.client.ScheduleClient().GetHandle(ctx, digestSchedule)
	current, err := schedule.Describe(ctx)
	if err == nil {
		// Leaving a right schedule alone lets it make up for a missed digest.
		if wanted != nil && current.Schedule.State.Note == wanted.Note {
			return nil
		}
		err = schedule.Delete(ctx)
	}
	if _, absent := errors.AsType[*serviceerror.NotFound](err); err != nil && !absent {
		return err
	}
	if wanted == nil {
		return nil
	}
	_, err = r.client.ScheduleClient().Create(ctx, *wanted)
	return err
}

// digestOptions returns the schedule that there should be, or nil.
func digestOptions(r store.Reader) (*client.ScheduleOptions, error) {
	plan, err := r.DigestPlan()
	if err != nil || plan.Day == models.DigestOff {
		return nil, err
	}
	channels, err := r.Channels()
	if !slices.ContainsFunc(channels, func(c models.Channel) bool { return c.TakesKind(models.WeeklyDigest) }) {
		return nil, err
	}
	zone := cmp.Or(plan.TimeZone, config.LocalZone())
	return &client.ScheduleOptions{
		ID:            digestSchedule,
		Note:          plan.Day + " " + plan.Clock + " " + zone,
		Spec:          client.ScheduleSpec{CronExpressions: []string{plan.Cron()}, TimeZoneName: zone},
		Action:        &client.ScheduleWorkflowAction{ID: digestSchedule, Workflow: models.DigestWorkflow, TaskQueue: models.TaskQueue},
		CatchupWindow: 24 * time.Hour,
	}, nil
}
