package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"bdx/models"
)

// The measures of a dependency graph, in CSS pixels.
const (
	boxWidth, boxHeight = 142, 46
	gapX, gapY          = 26, 10
	titleCells          = 20
	// maxBoxes and maxArrows keep the drawing of a large backlog small.
	maxBoxes  = 120
	maxArrows = 4 * maxBoxes
)

// drawing is a dependency graph laid out in columns, blockers to the left.
type drawing struct {
	Width, Height       int
	BoxWidth, BoxHeight int
	Boxes               []*box
	Arrows              []string // SVG paths
	Omitted             int
}

type box struct {
	models.Node
	X, Y              int
	ShortID, Headline string
	column            int
	placed            bool
}

// Cost is what the issue's latest mission cost, or "" if that is unknown.
func (b *box) Cost() string { return models.Usage{CostUSD: b.Usage.CostUSD}.String() }

func draw(nodes []models.Node) *drawing {
	shown := choose(nodes)
	d := &drawing{BoxWidth: boxWidth, BoxHeight: boxHeight, Omitted: len(nodes) - len(shown)}
	byID := map[string]*box{}
	for _, n := range shown {
		byID[n.IssueID] = &box{Node: n, ShortID: ansi.Truncate(n.IssueID, titleCells-8, "…"), Headline: ansi.Truncate(n.Title, titleCells, "…")}
		d.Boxes = append(d.Boxes, byID[n.IssueID])
	}
	blockers := func(b *box) (found []*box) {
		for _, id := range b.Blockers {
			if blocker := byID[id]; blocker != nil {
				found = append(found, blocker)
			}
		}
		return found
	}
	var place func(b *box)
	place = func(b *box) {
		if b.placed { // which also ends a cycle
			return
		}
		b.placed = true
		for _, blocker := range blockers(b) {
			place(blocker)
			b.column = max(b.column, blocker.column+1)
		}
	}
	columns := map[int][]*box{}
	for _, b := range d.Boxes {
		place(b)
		columns[b.column] = append(columns[b.column], b)
	}

	// Each box goes near its blockers, which keeps arrows from crossing.
	level := func(b *box) (y int) {
		before := blockers(b)
		for _, blocker := range before {
			y += blocker.Y
		}
		return y / max(len(before), 1)
	}
	for n := range len(d.Boxes) + 1 {
		slices.SortFunc(columns[n], func(a, b *box) int { return cmp.Or(level(a)-level(b), cmp.Compare(a.IssueID, b.IssueID)) })
		for row, b := range columns[n] {
			b.X, b.Y = 1+n*(boxWidth+gapX), 1+row*(boxHeight+gapY)
			d.Width, d.Height = max(d.Width, b.X+boxWidth+1), max(d.Height, b.Y+boxHeight+1)
		}
	}
	for _, b := range d.Boxes {
		for _, from := range blockers(b) {
			if len(d.Arrows) < maxArrows {
				x, y, toY := from.X+boxWidth, from.Y+boxHeight/2, b.Y+boxHeight/2
				d.Arrows = append(d.Arrows, fmt.Sprintf("M%d %dC%d %[2]d %[4]d %[5]d %[6]d %[5]d", x, y, x+gapX/2, b.X-gapX/2, toY, b.X))
			}
		}
	}
	return d
}

// choose returns the nodes to draw: of too many, first those that need a look.
func choose(nodes []models.Node) []models.Node {
	shown := slices.DeleteFunc(slices.Clone(nodes), func(n models.Node) bool { return n.State == models.NodeSkipped })
	if len(shown) <= maxBoxes {
		return shown
	}
	rank := func(n models.Node) int {
		if n.NeedsYou {
			return 0
		}
		return slices.Index([]models.NodeState{models.NodeRunning, models.NodeWaiting, models.NodeStuck, models.NodeDone}, n.State)
	}
	slices.SortStableFunc(shown, func(a, b models.Node) int { return rank(a) - rank(b) })
	return shown[:maxBoxes]
}
