package storetest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
)

// Seed saves a project and issues of it, as the mirror would.
func Seed(t testing.TB, s *store.Store, project models.Project, issues ...models.Issue) {
	t.Helper()
	require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error {
		for some := range slices.Chunk(issues, 500) {
			rows := make([]store.MirroredIssue, len(some))
			for i, issue := range some {
				rows[i].Issue = issue
			}
			if err := tx.PutIssues(project.ID, rows...); err != nil {
				return err
			}
		}
		return tx.SaveProject(project)
	}))
}
