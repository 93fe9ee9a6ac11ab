package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"bdx/config"
	"bdx/models"
	"bdx/server/api"
)

// errUnsuccessful marks a mission that ended otherwise than the command needed.
var errUnsuccessful = errors.New("the mission ended")

func expect(m models.Record, want models.Status) error {
	if m.Status != want {
		return fmt.Errorf("%w as %s", errUnsuccessful, m.Status)
	}
	return nil
}

func logsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "logs MISSION", Short: "Print what a mission's agent has said and done", Args: takes(1, 1)}
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing until the mission ends")
	return missionCommand(cmd, func(ctx context.Context, s *session, m api.Mission, _ []string) error {
		if *follow {
			return s.printEvents(s.api.Events(ctx, m.Record, 0))
		}
		return s.printEvents(s.api.History(ctx, m.Record))
	})
}

// started reports a run that the server has accepted. With wait it prints the
// events after the one numbered seen, and then how the run ended.
func (s *session) started(ctx context.Context, m models.Record, seen int64, wait bool) error {
	s.headline(m)
	if wait {
		final, err := s.await(ctx, m, seen)
		if err != nil {
			return fmt.Errorf("stopped following %s, which goes on (`bdx logs -f %[1]s` resumes): %w", m.ID, err)
		}
		m = final
	} else {
		s.field("error", m.ErrorMessage)
	}
	s.printJSON(api.RequestEnvelope{Request: m})
	s.nextStep(m)
	if wait || m.Status.Final() {
		return expect(m, models.Succeeded)
	}
	return nil
}

func (s *session) await(ctx context.Context, m models.Record, seen int64) (models.Record, error) {
	if !s.json {
		if err := s.printEvents(s.api.Events(ctx, m, seen)); err != nil {
			return m, err
		}
	}
	return s.api.Wait(ctx, m)
}

func (s *session) printEvents(events iter.Seq2[models.Event, error]) error {
	t := transcript{printer: &s.printer, tools: map[string]bool{}}
	defer t.endLine()
	for event, err := range events {
		if err = cmp.Or(err, s.writeErr); err != nil {
			return err
		}
		s.printJSON(event)
		t.add(event)
	}
	return nil
}

// transcript prints events with a margin that says what each is. An event's
// text never reaches the margin, so an agent cannot forge another's line.
type transcript struct {
	*printer
	open  string          // the label of the line that is still being written
	tools map[string]bool // the calls already shown
}

const margin = 10

func (t *transcript) add(e models.Event) {
	switch e.Type {
	case models.EventAssistant:
		t.extend("agent", e.Text)
	case models.EventThinking:
		t.extend("thinking", e.Text)
	case models.EventUser:
		t.line("you", e.Text)
	case models.EventError:
		t.line("error", e.Message)
	case models.EventToolCall:
		if !t.tools[e.CallID] {
			t.line("tool", e.Name)
		}
		t.tools[e.CallID] = e.Status == models.ToolRunning
	case models.EventResult:
		t.line(e.Status, e.Text+"\n"+e.GitPRURL)
	}
}

// extend prints text that may come in pieces, joining it to the piece before.
func (t *transcript) extend(label, text string) {
	if t.open != label {
		t.endLine()
		t.printf("%-*s", margin, label)
		t.open = label
	}
	t.printf("%s", strings.ReplaceAll(config.StripControls(text), "\n", "\n"+strings.Repeat(" ", margin)))
}

func (t *transcript) line(label, text string) {
	t.extend(label, strings.TrimSpace(text))
	t.endLine()
}

func (t *transcript) endLine() {
	if t.open != "" {
		t.printf("\n")
		t.open = ""
	}
}
