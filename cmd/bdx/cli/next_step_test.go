package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestAFinishedMissionNamesItsBranch(t *testing.T) {
	var out strings.Builder
	p := printer{out: &out}
	p.nextStep(models.Record{Status: models.Succeeded})
	require.Empty(t, out.String())
	p.nextStep(models.Record{Status: models.Succeeded, Branch: "bdx/app-1"})
	require.Contains(t, out.String(), "bdx/app-1")
}
