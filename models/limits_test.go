package models

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIDsAndCommandsAtTheirLimits(t *testing.T) {
	for limit, check := range map[int]func(string) error{
		66:        func(name string) error { _, err := ProjectID(name); return err },
		255:       CheckIssueID,
		100 << 10: func(arg string) error { return Terminal{ID: "t", Dir: "/", Argv: []string{arg}}.Validate() },
	} {
		require.NoError(t, check(strings.Repeat("a", limit)))
		require.Equal(t, BadRequest, CodeOf(check(strings.Repeat("a", limit+1))), limit)
	}
}
