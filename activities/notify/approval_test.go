package notify

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestAnApprovalThatIsCutSaysSoAndCannotBeClicked(t *testing.T) {
	long := strings.Repeat("word ", 2000)
	for _, service := range []models.Service{models.ServiceSlack, models.ServiceDiscord} {
		for _, c := range []struct {
			approval models.Approval
			cut      bool
		}{
			{models.Approval{ID: "ap_1", Detail: "claude -p -- <short_one>", MissionID: "dq_1"}, false},
			{models.Approval{ID: "ap_1", Detail: long}, true},
			{models.Approval{ID: "ap_1", Detail: long, MissionID: "dq_1"}, true},
		} {
			s, m := newStandIn(t, service), message(0, func() string { return "words" })
			alert := c.approval.Alert()
			m.Attention, m.MissionID, m.Text, m.Buttons = alert.Attention, alert.MissionID, alert.Text, alert.Buttons
			require.NoError(t, s.Send(t.Context(), s.target, []Message{m}))
			posted := s.Accepted(s.endpoint)[0].Body
			assert.Equal(t, c.cut, strings.Contains(posted, "Only the start"), service)
			assert.Equal(t, !c.cut, strings.Contains(posted, "approve ap_1"), service)
			assert.Contains(t, posted, "deny ap_1")
			assert.Contains(t, posted, m.Link)
		}
	}
}
