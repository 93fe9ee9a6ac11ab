package demo

import (
	_ "embed"
	"fmt"

	"bdx/activities/providers"
	"bdx/models"
)

// The issues that the demo tackles as it starts, so that there is something of
// every kind to look at.
const (
	DiffIssue   = ProjectName + "-6"
	AskedIssue  = ProjectName + "-11"
	BrokenIssue = ProjectName + "-20"
	SoakIssue   = ProjectName + "-16"
	AuditIssue  = ProjectName + "-13"
)

// longRun is how many times slower than the rest the two long scripts are played.
const longRun = 8

//go:embed sections.patch
var sectionsPatch string

// Opening returns the requests that the demo starts with. Their keys are
// fixed, so a restart makes no more.
func Opening() []models.Request {
	var requests []models.Request
	for _, id := range []string{DiffIssue, AskedIssue, BrokenIssue, SoakIssue, AuditIssue} {
		requests = append(requests, models.Request{Operation: models.OpTackle, IssueID: id, IdempotencyKey: "demo-opening-" + id})
	}
	return requests
}

// openingScripts go on from the point where the issue has been claimed.
var openingScripts = map[string]func(*script){
	DiffIssue: func(s *script) {
		s.say("`parseIngredients` takes every line for an ingredient. A line with no amount that starts with *For the* or ends in a colon is a heading.")
		s.tool("Edit", nil)
		s.tool("Bash", nil)
		s.tool("bd_close", move("closed"))
		s.succeed("Imported recipes now keep their sections.\n\n- `parseIngredients` puts each ingredient under the heading before it\n" +
			"- A test covers both forms of heading\n\nThe diff and the cost are scripted: no model ran, and the branch does not exist.")
		s.outcome.Usage = models.Usage{CostUSD: new(0.42)}
		s.outcome.Diff = &models.Diff{
			Branch: "bdx/" + DiffIssue, Base: "main", Commit: "scripted", Files: 2, Added: 22, Removed: 2, Patch: sectionsPatch,
		}
	},
	AskedIssue: func(s *script) {
		s.think("Weights convert cleanly. Volumes need a density, which many ingredients lack.")
		s.succeed("Weights convert cleanly, but 140 ingredients have no density. (This question is scripted.)\n" +
			"QUESTION: Should those stay in cups, or be converted to millilitres?")
	},
	BrokenIssue: func(s *script) {
		s.tool("Edit", nil)
		s.tool("Bash", release)
		s.outcome = providers.Report{Status: models.Failed, Error: "`make test` fails before any change: the fixtures lack the `plans` table. (This issue is scripted to fail.)"}
	},
	SoakIssue: func(s *script) {
		s.slowness = longRun
		s.say("`TestPlanToday` reads the clock twice. I will pass the time in, then run it across midnight in every time zone.")
		s.tool("Edit", nil)
		for offset := -12; offset <= 14; offset++ {
			s.tool("Bash", nil)
			s.say(fmt.Sprintf("UTC%+d: 500 runs across midnight, none failed.", offset))
		}
		s.finish(SoakIssue)
	},
	AuditIssue: func(s *script) {
		s.slowness = longRun
		s.say("The tick boxes are `div` elements with a click handler. I will replace them one screen at a time.")
		for _, screen := range []string{"shopping list", "cupboard", "recipe", "cooking", "planner", "household", "import", "search", "settings", "checkout"} {
			s.think("Next, the " + screen + " screen.")
			s.tool("Read", nil)
			s.tool("Edit", nil)
			s.tool("Bash", nil)
			s.say("The " + screen + " screen now works with a keyboard alone.")
		}
		s.finish(AuditIssue)
	},
}
