package web

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMarkdownAtItsLimits(t *testing.T) {
	for at, more := range map[string]string{
		strings.Repeat("abc\n", 8<<10):                         "a",
		strings.Repeat("a", 4<<10):                             "a",
		strings.Repeat("|a", 100) + strings.Repeat("\na", 199): "\na",
	} {
		assert.True(t, affordable(at), "%.10q", at)
		assert.False(t, affordable(at+more), "%.10q", at)
	}
}
