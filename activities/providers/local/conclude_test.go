package local

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/process"
	"bdx/activities/providers/local/dialect"
	"bdx/e2e/testenv"
	"bdx/models"
)

func TestRecordedStreams(t *testing.T) {
	cancelled := process.Exit{Code: 143, Stopped: process.Cancelled}
	one := process.Exit{Code: 1}
	want := map[string]struct {
		exit   process.Exit
		status models.Status
		says   string
	}{
		"claude-success":        {status: models.Succeeded, says: "closed demo-1. $0.03, 5000 tokens in, 500 tokens out"},
		"claude-resume":         {status: models.Succeeded, says: "Follow-up answer."},
		"claude-partial":        {status: models.Succeeded, says: "Hello there."},
		"claude-pty":            {status: models.Succeeded, says: "okay"},
		"claude-denied":         {status: models.Failed, says: "denied permission to use Bash, Edit"},
		"claude-slash-builtin":  {status: models.Failed, says: "/clear"},
		"claude-sigint":         {status: models.Failed},
		"claude-sigterm":        {cancelled, models.Cancelled, ""},
		"claude-interrupt":      {one, models.Failed, ""},
		"claude-budget":         {one, models.Failed, "maximum budget"},
		"claude-max-turns":      {one, models.Failed, "maximum number of turns"},
		"claude-nokey":          {one, models.Failed, "Not logged in"},
		"claude-resume-unknown": {one, models.Failed, "No conversation found"},
		"claude-error-400":      {one, models.Failed, "400"},
		"claude-error-401":      {one, models.Failed, "401"},
		"claude-error-429":      {one, models.Queued, ""},
		"claude-error-529":      {one, models.Failed, "529"},

		"codex-success":          {status: models.Succeeded, says: "closed demo-1. 4000 tokens in, 400 tokens out"},
		"codex-resume":           {status: models.Succeeded, says: "Follow-up answer."},
		"codex-recovered-errors": {status: models.Succeeded, says: "ok"},
		// These two met Codex's own sandbox, which bdx turns off because its
		// refusals do not show in how the turn ends.
		"codex-denied":       {status: models.Succeeded},
		"codex-git-readonly": {status: models.Succeeded},
		"codex-sigint":       {one, models.Failed, "no final event"},
		"codex-unreachable":  {process.Exit{Code: 1, Stopped: process.TimeLimit}, models.Failed, "time limit"},
		"codex-nokey":        {one, models.Failed, "CODEX_API_KEY"},
		"codex-error-401":    {one, models.Failed, "401"},
		"codex-error-429":    {one, models.Queued, ""},
		"codex-error-529":    {one, models.Failed, "529"},
	}
	files, err := filepath.Glob(filepath.Join(testenv.Sample(t, "agent-streams"), "*.jsonl"))
	require.NoError(t, err)
	require.Len(t, files, len(want))
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		id, _, _ := strings.Cut(name, "-")
		output, err := os.ReadFile(file)
		require.NoError(t, err)
		var transcript dialect.Transcript
		for line := range bytes.Lines(output) {
			agents[id].read(&transcript, line)
		}
		report := judge(&transcript, want[name].exit, time.Now())
		assert.Equal(t, want[name].status, report.Status, name)
		assert.Contains(t, report.Error+report.Summary+" "+transcript.Spent(models.Usage{}).String(), want[name].says, name)
	}
}

func TestAGoodFinalEventNeedsAGoodExit(t *testing.T) {
	for exit, want := range map[process.Exit]models.Status{
		{}:                                        models.Succeeded,
		{Code: 143, Stopped: lingered}:            models.Succeeded,
		{Code: 143, Stopped: process.Cancelled}:   models.Succeeded,
		{Code: 1}:                                 models.Failed,
		{Code: -1, Signal: "SIGKILL"}:             models.Failed,
		{Code: -1, Lost: true}:                    models.Failed,
		{Stopped: process.OutputLimit}:            models.Failed,
		{Error: "no space left to record it all"}: models.Failed,
	} {
		assert.Equal(t, want, judge(&dialect.Transcript{Ending: &dialect.Ending{}}, exit, time.Now()).Status, "%+v", exit)
	}
}
