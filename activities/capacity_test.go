package activities

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
)

func TestAdmitProperties(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		total, perProject := 1+rng.IntN(6), 1+rng.IntN(4)
		contenders := make([]store.Contender, rng.IntN(12))
		for i := range contenders {
			contenders[i] = store.Contender{ID: fmt.Sprint(i), ProjectID: fmt.Sprint(rng.IntN(3)), Status: models.Queued}
			if rng.IntN(4) == 0 {
				contenders[i].Status = models.Running
			}
		}
		admitted := admit(contenders, total, func(string) int { return perProject })

		agents, all := map[string]int{}, 0
		for _, c := range contenders {
			if c.Status == models.Running || slices.Contains(admitted, c.ID) {
				agents[c.ProjectID]++
				all++
			}
		}
		for i, c := range contenders {
			switch {
			case c.Status == models.Running:
			case slices.Contains(admitted, c.ID):
				require.LessOrEqual(t, all, total)
				require.LessOrEqual(t, agents[c.ProjectID], perProject)
			default:
				require.True(t, all >= total || agents[c.ProjectID] >= perProject, "no place is left unused")
				for j, other := range contenders {
					if slices.Contains(admitted, other.ID) {
						require.False(t, other.ProjectID == c.ProjectID && j > i, "a project's missions keep their order")
						require.False(t, agents[c.ProjectID] < perProject && agents[other.ProjectID] > agents[c.ProjectID]+1, "places are shared evenly")
					}
				}
			}
		}
	}
}
