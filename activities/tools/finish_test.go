package tools

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bdx/models"
)

func TestAPrefillsCardClaimsNoOutcome(t *testing.T) {
	for _, status := range []models.Status{models.Succeeded, models.Failed} {
		assert.Equal(t, "Shell closed, agent's outcome unknown", cardHeading(&models.Call{Tool: models.ToolClaudePrefill, Status: status}))
	}
	assert.Equal(t, "Coding run finished", cardHeading(&models.Call{Tool: models.ToolClaudeRun, Status: models.Succeeded}))
}
