package demo

import (
	"fmt"
	"time"

	"bdx/activities/providers"
	"bdx/models"
)

// The issues of the backlog that show each way in which a Tackle can end.
const (
	EasyIssue     = ProjectName + "-2"
	QuestionIssue = ProjectName + "-3"
	FailingIssue  = ProjectName + "-4"
)

// script is all that a run will do. The same run always gets the same script.
type script struct {
	key     string
	steps   []step
	outcome providers.Report
	// slowness multiplies the time between steps.
	slowness time.Duration
}

type step struct {
	event models.Event
	edit  edit // made before the event is told; may be nil
}

func scriptFor(r *run) *script {
	s := &script{key: r.Key, slowness: 1}
	switch req := r.Request; {
	case r.Reply != "":
		s.reply(r)
	case req.Operation == models.OpFile:
		s.think("Check the backlog for a duplicate before adding anything.")
		s.tool("bd_search", nil)
		s.tool("bd_create", create(req))
		s.succeed("Filed %s.", r.IssueID)
		s.outcome.IssueID = r.IssueID
	case req.Operation == models.OpComment:
		s.think("The comment goes in as it was written.")
		s.tool("bd_comment", addComment(r.Key, req.Text))
		s.succeed("Commented on %s.", r.IssueID)
	case req.Operation == models.OpDiscuss:
		s.discuss(r)
	case req.Implements():
		s.implement(r.IssueID)
	default:
		s.think("This is a change of status, so no code is needed.")
		s.tool("bd_show", nil)
		s.tool("bd_update", move(req.DestinationStatus))
		s.succeed("Moved %s to %s.", r.IssueID, req.DestinationStatus)
	}
	return s
}

func (s *script) implement(id string) {
	s.think("Read the issue, then claim it so that nobody else starts on it.")
	s.tool("bd_claim", move("in_progress"))
	s.say("Claimed " + id + ". Looking for the code involved.")
	s.tool("Grep", nil)
	if play, ok := openingScripts[id]; ok {
		play(s)
		return
	}
	switch id {
	case QuestionIssue:
		s.think("The issue allows two behaviours, and the choice is not mine to make.")
		s.succeed("Claimed %s, but it needs a decision first.\nQUESTION: Should a scaled recipe round eggs up to whole ones, or show fractions?", id)
	case FailingIssue:
		s.think("Reproduce the problem against the grocer's test service.")
		s.tool("Bash", nil)
		s.say("The test service refuses every connection. Releasing the issue.")
		s.tool("bd_update", release)
		s.outcome = providers.Report{Status: models.Failed, Error: "The grocer's test service is unreachable. (This issue is scripted to fail.)"}
	default:
		s.finish(id)
	}
}

func (s *script) finish(id string) {
	s.think("A failing test first, then the smallest change that passes it.")
	s.tool("Edit", nil)
	s.tool("Bash", nil)
	s.tool("bd_close", move("closed"))
	s.succeed("Closed %s. The demo agent is scripted: it changed the ledger, but no code.", id)
}

func (s *script) discuss(r *run) {
	s.think("Read the issue and its comments before answering.")
	s.tool("bd_show", nil)
	switch r.Request.Intent {
	case models.IntentElaborate:
		s.tool("bd_update", elaborate)
		s.succeed("Gave %s a scope and acceptance criteria.", r.IssueID)
	case models.IntentClose:
		s.tool("bd_close", move("closed"))
		s.succeed("Closed %s, as asked.", r.IssueID)
	default:
		s.succeed("I would start %s with a failing test, and keep the change small. The demo agent is scripted, so it says this of every issue; reply, and it notes your answer on the issue.", r.IssueID)
	}
}

func (s *script) reply(r *run) {
	s.think("Put the reply on the issue, where the next reader will find it.")
	s.tool("bd_comment", addComment(r.Key, "Reply: "+r.Reply))
	if (r.IssueID == QuestionIssue || r.IssueID == AskedIssue) && r.Request.Implements() {
		s.finish(r.IssueID)
		return
	}
	s.succeed("Noted your reply on %s.", r.IssueID)
}

func (s *script) think(text string) {
	s.steps = append(s.steps, step{event: models.Event{Type: models.EventThinking, Text: text}})
}

func (s *script) say(text string) {
	s.steps = append(s.steps, step{event: models.Event{Type: models.EventAssistant, Text: text}})
}

func (s *script) tool(name string, change edit) {
	running := models.Event{Type: models.EventToolCall, CallID: fmt.Sprintf("%s-%d", s.key, len(s.steps)), Name: name, Status: models.ToolRunning}
	completed := running
	completed.Status = models.ToolCompleted
	s.steps = append(s.steps, step{event: running}, step{event: completed, edit: change})
}

func (s *script) succeed(format string, args ...any) {
	s.outcome = providers.Report{Status: models.Succeeded, Summary: fmt.Sprintf(format, args...)}
}
