package dialect

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

// script is a run's lines; the last is the only one that ends it well.
type script struct {
	read  Reader
	lines []string
}

var scripts = map[string]script{
	"claude": {Claude, []string{
		`{"type":"system","subtype":"init","session_id":"s"}`,
		`{"type":"system","subtype":"api_retry","attempt":1,"error_status":429}`,
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"private"}}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"private"}]}}`,
		`{"type":"assistant","message":{"content":[{"type":"text","text":"You've hit your usage limit, it says."}]}}`,
		`{"type":"result","subtype":"success","is_error":true,"result":"no"}`,
		`{"type":"result","subtype":"success","is_error":false,"result":"You've hit your usage limit, it says."}`,
	}},
	"codex": {Codex, []string{
		`{"type":"thread.started","thread_id":"s"}`,
		`{"type":"error","message":"Reconnecting"}`,
		`{"type":"item.started","item":{"id":"1","type":"command_execution","command":"private"}}`,
		`{"type":"item.completed","item":{"id":"1","type":"command_execution","aggregated_output":"private"}}`,
		`{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}`,
		`{"type":"turn.failed","error":{}}`,
		`{"type":"turn.completed"}`,
	}},
	"acp": {ACP, []string{
		`{"kind":"session","id":"s"}`,
		`{"kind":"tool_start","id":"1","text":"execute"}`,
		`{"kind":"tool_end","id":"1"}`,
		`{"kind":"message","text":"Done."}`,
		`{"kind":"end","text":"no"}`,
		`{"kind":"end"}`,
	}},
}

func (t *Transcript) succeeded() bool { return t.Ending != nil && *t.Ending == Ending{} }

func TestOnlyAWholeFinalEventMeansSuccess(t *testing.T) {
	for name, s := range scripts {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			final := s.lines[len(s.lines)-1]
			for range 500 {
				var transcript Transcript
				for range random.IntN(12) {
					line := s.lines[random.IntN(len(s.lines))]
					if line == final || random.IntN(3) == 0 {
						line = line[:random.IntN(len(line))] + []string{"", "\x00", "\xff"}[random.IntN(3)]
					}
					for _, event := range s.read(&transcript, []byte(line)) {
						require.NotContains(t, event.Text+event.Name+event.Message, "private")
					}
					require.False(t, transcript.succeeded(), line)
				}
				s.read(&transcript, []byte(final+"\r\n"))
				require.True(t, transcript.succeeded())
			}
		})
	}
}

func FuzzReaders(f *testing.F) {
	for _, s := range scripts {
		f.Add([]byte(strings.Join(s.lines, "\n")))
		f.Add([]byte(strings.Join(s.lines[:len(s.lines)-1], "\n")))
	}
	kinds := []models.EventType{models.EventAssistant, models.EventThinking, models.EventToolCall, models.EventError}
	f.Fuzz(func(t *testing.T, output []byte) {
		for _, s := range scripts {
			var transcript Transcript
			for line := range bytes.Lines(output) {
				for _, event := range s.read(&transcript, line) {
					require.True(t, slices.Contains(kinds, event.Type), "%+v", event)
				}
			}
			if end := transcript.Ending; end != nil && end.Limited {
				require.NotEmpty(t, end.Failure)
				transcript.ResetsAt(time.Now())
			}
		}
	})
}

func TestAnAgentThatCarriesOnHasNotEnded(t *testing.T) {
	var transcript Transcript
	lines := scripts["claude"].lines
	Claude(&transcript, []byte(lines[len(lines)-1]))
	Claude(&transcript, []byte(lines[2]))
	assert.Nil(t, transcript.Ending)
}

func TestUsageLimits(t *testing.T) {
	ended := time.Date(2026, 12, 30, 14, 0, 30, 0, time.UTC)
	for message, want := range map[string]string{
		"You've hit your session limit · resets 3pm (UTC)":                    "2026-12-30T15:00:00Z",
		"You've hit your session limit · resets 2pm":                          "2026-12-30T14:00:00Z",
		"You've hit your weekly limit · resets 12:30am (Asia/Tokyo)":          "2026-12-30T15:30:00Z",
		"You've hit your weekly limit · resets 5am":                           "2026-12-31T05:00:00Z",
		"You've hit your Opus limit · resets Jan 2 at 1pm (America/New_York)": "2027-01-02T18:00:00Z",
		"You've hit your weekly limit · resets Dec 31, 12pm (No/Where)":       "2026-12-31T12:00:00Z",
		"You’ve hit your usage limit. Try again at Apr 23rd, 2027 10:42 AM.":  "2027-04-23T10:42:00Z",
		"Usage limit reached. Your limit will reset at 4:20 PM.":              "2026-12-30T16:20:00Z",
		"You've hit your weekly limit":                                        "0001-01-01T00:00:00Z",
		`The agent failed: {"code":429,"message":"Slow down"}`:                "0001-01-01T00:00:00Z",
	} {
		var transcript Transcript
		transcript.fail(message)
		assert.True(t, transcript.Ending.Limited, message)
		assert.Equal(t, want, transcript.ResetsAt(ended).UTC().Format(time.RFC3339), message)
	}
	for _, message := range []string{"exceeded retry limit, last status: 500", "status 401, url: http://localhost:429/v1", "status 4290"} {
		var transcript Transcript
		transcript.fail(message)
		assert.False(t, transcript.Ending.Limited, message)
	}
}
