package tools

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bdx/config"
	"bdx/models"
)

func TestTheClaudeCommand(t *testing.T) {
	a := &Tools{Config: &config.Config{}}
	typed := func(task string, interactive bool) string {
		return models.TypedLine(a.claudeCommand(models.Folder{Host: "desk"}, task, interactive)).Line
	}
	assert.Equal(t, "claude -p 'Mend the cart'", typed("Mend the cart", false))
	assert.Equal(t, "claude 'Mend the cart'", typed("Mend the cart", true))
	assert.Equal(t, "claude -p -- '--model other'", typed("--model other", false))
	assert.Equal(t, "claude -- update", typed("update", true))
}
