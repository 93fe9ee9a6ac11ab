package web

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"bdx/models"
)

func TestALargeGraphIsBoundedAndKeepsWhatNeedsALook(t *testing.T) {
	nodes := make([]models.Node, 5000)
	for n := range nodes {
		nodes[n] = models.Node{IssueID: fmt.Sprint(n), State: models.NodeWaiting}
		for blocker := range min(n, 10) {
			nodes[n].Blockers = append(nodes[n].Blockers, fmt.Sprint(blocker))
		}
	}
	nodes[0].Blockers = []string{"1"} // a cycle
	nodes[4999].State, nodes[4999].NeedsYou = models.NodeStuck, true

	d := draw(nodes)
	assert.Equal(t, 5000-maxBoxes, d.Omitted)
	assert.Len(t, d.Arrows, maxArrows)
	assert.Equal(t, "4999", d.Boxes[0].IssueID)
	places := map[[2]int]bool{}
	for _, b := range d.Boxes {
		places[[2]int{b.X, b.Y}] = true
	}
	assert.Len(t, places, maxBoxes, "no two boxes overlap")
}
