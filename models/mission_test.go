package models

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// Random operations in any order must keep what the API promises of a mission.
func TestMissionStateMachineProperties(t *testing.T) {
	statuses := []Status{Queued, Launching, Launched, Running, Succeeded, Failed, Cancelled}
	rng := rand.New(rand.NewPCG(1, 2))
	reached := map[Status]bool{}
	for range 500 {
		m := NewMission(Operator, "app", "webhook", Request{Operation: OpTackle, IssueID: "app-1"})
		for range 30 {
			before, next := *m, statuses[rng.IntN(len(statuses))]
			var err error
			switch rng.IntN(4) {
			case 0:
				if err = m.Move(next); m.Status == Launched {
					m.AgentID = "agent"
				}
			case 1:
				err = m.End(next, "", "")
			case 2:
				require.Equal(t, !before.Status.Final() && !before.CancelRequested, m.RequestCancel("someone"))
			case 3:
				err = m.FollowUp(Operator, "more", "")
			}
			reached[m.Status] = true

			if err != nil {
				require.Equal(t, before, *m, "a refused operation changes nothing")
			}
			if m.RunNumber != before.RunNumber {
				require.True(t, before.Status.Final() && before.AgentID != "", "only a finished agent takes a follow-up")
				require.Equal(t, Queued, m.Status)
			} else if before.Status.Final() {
				require.Equal(t, before, *m, "a final status sticks")
			}
			if m.Status.Started() && !before.Status.Started() {
				require.Equal(t, Launching, before.Status, "nothing starts without a claim")
			}
			if m.Status == Succeeded && before.Status != Succeeded {
				require.True(t, before.Status.Started(), "nothing succeeds without an agent")
			}
			require.Equal(t, m.Status.Final(), m.Run.EndedAt != nil)
			require.False(t, m.Status.Final() && m.CancelRequested)
		}
	}
	require.Len(t, reached, len(statuses))
}
