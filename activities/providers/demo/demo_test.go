package demo

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/ledger"
	"bdx/activities/providers"
	"bdx/activities/providers/providertest"
	"bdx/models"
)

func seeded(t *testing.T) *Provider {
	dir := filepath.Join(t.TempDir(), ProjectName)
	require.NoError(t, Seed(t.Context(), dir))
	return New(dir, t.TempDir(), 0)
}

func TestConformance(t *testing.T) {
	providertest.Run(t, func(t *testing.T) providertest.Subject {
		p, pace := seeded(t), 5*time.Millisecond
		return providertest.Subject{
			Open: func() providers.Provider { return New(p.projectDir, p.runsDir, pace) },
			Arrange: func(job *providers.Job, script providertest.Script) {
				job.Project.Dir, job.Request.IssueID = p.projectDir, EasyIssue
				switch script {
				case providertest.Fail:
					job.Request.IssueID = FailingIssue
				case providertest.Hang:
					pace = time.Hour
				}
			},
		}
	})
}

func jobFor(p *Provider, req models.Request) providers.Job {
	m := models.NewMission(models.Operator, ProjectName, ID, req)
	return providers.Job{Key: rand.Text(), MissionID: m.ID, Project: models.Project{Dir: p.projectDir}, Request: req}
}

func play(t *testing.T, p *Provider, job providers.Job) (providers.Handle, providers.Report) {
	start := p.Launch
	if job.Previous.RunID != "" {
		start = p.FollowUp
	}
	h, err := start(t.Context(), job)
	require.NoError(t, err)
	report, err := p.Status(t.Context(), h)
	require.NoError(t, err)
	return h, report
}

func issuesOf(t *testing.T, p *Provider) map[string]ledger.Record {
	raw, err := os.ReadFile(ledgerPath(p.projectDir))
	require.NoError(t, err)
	issues := map[string]ledger.Record{}
	for line := range strings.Lines(string(raw)) {
		var i ledger.Record
		require.NoError(t, json.Unmarshal([]byte(line), &i))
		issues[i.ID] = i
	}
	return issues
}

func TestBacklogHasEveryStatusAndNoDanglingEdge(t *testing.T) {
	issues := issuesOf(t, seeded(t))
	var statuses []string
	for _, i := range issues {
		statuses = append(statuses, i.Status)
		for _, d := range i.Dependencies {
			assert.Contains(t, issues, d.Target)
		}
	}
	assert.Subset(t, statuses, models.FileStatuses)
}

func TestScriptsEditTheLedger(t *testing.T) {
	p := seeded(t)
	_, filed := play(t, p, jobFor(p, models.Request{Operation: models.OpFile, Notes: "Dark mode\nfor late cooks", Priority: new(0)}))
	for _, req := range []models.Request{
		{Operation: models.OpTackle, IssueID: EasyIssue},
		{Operation: models.OpTackle, IssueID: FailingIssue},
		{Operation: models.OpTackle, IssueID: "pantry-6", DestinationStatus: "deferred"},
		{Operation: models.OpComment, IssueID: filed.IssueID, Text: "Yes, please."},
		{Operation: models.OpDiscuss, IssueID: filed.IssueID, Intent: models.IntentElaborate},
	} {
		play(t, p, jobFor(p, req))
	}
	require.NoError(t, Seed(t.Context(), p.projectDir), "seeding again must keep the work")

	issues := issuesOf(t, p)
	assert.Equal(t, "closed", issues[EasyIssue].Status)
	assert.Equal(t, "open", issues[FailingIssue].Status)
	assert.Equal(t, "deferred", issues["pantry-6"].Status)
	created := issues[filed.IssueID]
	assert.Equal(t, "Dark mode", created.Title)
	assert.Zero(t, created.Priority)
	assert.NotEmpty(t, created.AcceptanceCriteria)
	require.Len(t, created.Comments, 1)
	assert.Equal(t, "Yes, please.", created.Comments[0].Text)
}

func TestAnswerFinishesTheQuestionIssue(t *testing.T) {
	p := seeded(t)
	job := jobFor(p, models.Request{Operation: models.OpTackle, IssueID: QuestionIssue})
	h, report := play(t, p, job)
	assert.Regexp(t, `\nQUESTION: .*$`, report.Summary)
	assert.Equal(t, "in_progress", issuesOf(t, p)[QuestionIssue].Status)

	job.Key, job.Previous, job.Prompt = rand.Text(), h, "Round up."
	play(t, p, job)
	assert.Equal(t, "closed", issuesOf(t, p)[QuestionIssue].Status)
}

func TestOtherProjectsAreRefused(t *testing.T) {
	p := seeded(t)
	_, err := p.Launch(t.Context(), jobFor(seeded(t), models.Request{Operation: models.OpTackle, IssueID: EasyIssue}))
	assert.ErrorIs(t, err, providers.ErrRefused)
}
