package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"bdx/e2e/fakechat"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
)

// chatLatency times a signed Slack "tackle" until its answer and until the
// runner has its launch. The baseline is the same request through the API.
func chatLatency(ctx context.Context, size sizes) ([]row, error) {
	rounds := warmUp + size.samples
	var slack *fakechat.SlackApp
	cast := func(s *stage) subject {
		slack = fakechat.NewSlackApp(s.server.InboundURL)
		s.server.Env = append(s.server.Env, slack.Env()...)
		return product{s}
	}
	say := func(line, want string) error {
		reply, err := fakechat.Converse(slack, slack.Command("U1", line))
		if err == nil && !strings.HasPrefix(reply, want) {
			err = fmt.Errorf("%s was answered with %q", line, reply)
		}
		return err
	}
	figures, err := onStage(2*rounds, instant, func(s subject, runner *fakerunner.Runner) ([]figure, error) {
		defer slack.Close()
		code, err := s.(product).server.Client.NewChatCode(ctx)
		if err != nil {
			return nil, err
		}
		if err := say("link "+code.Code, "Linked"); err != nil {
			return nil, err
		}
		var answered, launched [2][]float64 // by chat, and by the API
		for n := range 2 * rounds {
			time.Sleep(rest)
			began, way := time.Now(), n%2
			if way == 0 {
				err = say("tackle "+harness.Issue(n+1), "Queued")
			} else {
				_, err = s.submit(ctx, n+1)
			}
			answered[way] = append(answered[way], time.Since(began).Seconds()*1000)
			if err == nil {
				err = awaitRuns(runner, n+1)
			}
			if err != nil {
				return nil, err
			}
			launched[way] = append(launched[way], runner.Runs()[n].At.Sub(began).Seconds()*1000)
		}
		var figures []figure
		for i, ms := range [][2][]float64{answered, launched} {
			for _, p := range []int{50, 99} {
				name := fmt.Sprintf("chat command to %s, p%d, ms", []string{"answer", "launch"}[i], p)
				figures = append(figures, figure{name, percentile(ms[0][warmUp:], p)}, figure{"bdx's API", percentile(ms[1][warmUp:], p)})
			}
		}
		return figures, nil
	}, cast)
	var rows []row
	for i := 0; i < len(figures); i += 2 {
		rows = append(rows, row{figures[i], figures[i+1]})
	}
	return rows, err
}

func awaitRuns(runner *fakerunner.Runner, n int) error {
	return harness.Until(func() error {
		if got := len(runner.Runs()); got < n {
			return fmt.Errorf("the runner has had %d of %d launches", got, n)
		}
		return nil
	})
}
