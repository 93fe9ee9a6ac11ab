package main

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	_ "github.com/mattn/go-sqlite3" // the textbook's database
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"bdx/activities/providers"
	"bdx/activities/providers/webhook"
	"bdx/config"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

const (
	textbookQueue = "textbook"

	// These make this command the textbook's worker.
	workerVariable   = "BDX_TEST_WORKER_OF" // Temporal's address
	tokenVariable    = "BDX_TEST_WORKER_TOKEN"
	runnerVariable   = "BDX_TEST_WORKER_RUNNER"
	databaseVariable = "BDX_TEST_WORKER_DATABASE"
)

var bareTextbook = flag.Bool("bare", false, "compare with a textbook workflow that stores nothing")

// textbookMission is a mission as Temporal's tutorials would have it: an
// activity to launch, then an activity and a timer for each poll, at the pace
// that bdx polls. Unless it is bare, it also keeps the mission's status in a
// database, through an activity for each change.
func textbookMission(ctx workflow.Context, issue string, bare bool) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: providers.RequestTimeout})
	record := func(status models.Status) error {
		if bare {
			return nil
		}
		return workflow.ExecuteActivity(ctx, (*runnerActivities).Record, issue, status).Get(ctx, nil)
	}
	if err := record(models.Launching); err != nil {
		return err
	}
	var handle providers.Handle
	job := providers.Job{Name: issue, Prompt: "Tackle " + issue}
	if err := workflow.ExecuteActivity(ctx, (*runnerActivities).Launch, job).Get(ctx, &handle); err != nil {
		return err
	}
	if err := record(models.Launched); err != nil {
		return err
	}
	for slept := time.Duration(0); ; {
		var report providers.Report
		if err := workflow.ExecuteActivity(ctx, (*runnerActivities).Status, handle).Get(ctx, &report); err != nil {
			return err
		}
		switch {
		case report.Status == models.Succeeded:
			return record(report.Status)
		case report.Status.Final():
			return fmt.Errorf("the run ended %s", report.Status)
		}
		pause := min(max(slept, 250*time.Millisecond), 5*time.Second)
		if err := workflow.Sleep(ctx, pause); err != nil {
			return err
		}
		slept += pause
	}
}

// runnerActivities reach the runner through the same client as bdx.
type runnerActivities struct {
	runner providers.Provider
	db     *sql.DB
}

func (a *runnerActivities) Record(ctx context.Context, issue string, status models.Status) error {
	_, err := a.db.ExecContext(ctx, "INSERT OR REPLACE INTO missions VALUES (?, ?)", issue, status)
	return err
}

func (a *runnerActivities) Launch(ctx context.Context, job providers.Job) (providers.Handle, error) {
	return a.runner.Launch(ctx, job)
}

func (a *runnerActivities) Status(ctx context.Context, h providers.Handle) (providers.Report, error) {
	return a.runner.Status(ctx, h)
}

// runTextbookWorker works until its parent closes its standard input or dies.
func runTextbookWorker() error {
	runner, err := webhook.New(config.Webhook{URL: os.Getenv(runnerVariable), Secret: config.NewSecret(fakerunner.DefaultSecret)})
	if err != nil {
		return err
	}
	temporal, err := harness.DialTemporal(os.Getenv(workerVariable), os.Getenv(tokenVariable))
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite3", os.Getenv(databaseVariable)+"?_journal_mode=WAL&_synchronous=FULL")
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	if _, err := db.Exec("CREATE TABLE IF NOT EXISTS missions (issue TEXT PRIMARY KEY, status TEXT)"); err != nil {
		return err
	}
	w := worker.New(temporal, textbookQueue, worker.Options{})
	w.RegisterWorkflow(textbookMission)
	w.RegisterActivity(&runnerActivities{runner, db})
	if err := w.Start(); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// textbook runs textbookMission on the Temporal inside an otherwise idle bdx.
// Its worker is a process of its own, so that it can be measured and killed.
type textbook struct {
	*stage
	worker *exec.Cmd
}

func (t *textbook) start() error {
	if err := t.stage.start(); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Stderr = os.Stderr
	cmd.Env = []string{
		workerVariable + "=" + t.server.TemporalAddress,
		tokenVariable + "=" + t.server.TemporalToken,
		runnerVariable + "=" + t.runner.URL,
		databaseVariable + "=" + filepath.Join(t.server.Home, "textbook.db"),
	}
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	t.worker = cmd
	return nil
}

func (t *textbook) kill9() {
	if t.worker != nil {
		_ = t.worker.Process.Kill() // it may have exited
		_ = t.worker.Wait()         // which reports the kill
		t.worker = nil
	}
	t.stage.kill9()
}

func (t *textbook) pids() []int { return append(t.stage.pids(), t.worker.Process.Pid) }

func (t *textbook) submit(ctx context.Context, n int) (func() error, error) {
	run, err := t.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: textbookQueue}, textbookMission, harness.Issue(n), *bareTextbook)
	return func() error { return run.Get(ctx, nil) }, err
}
