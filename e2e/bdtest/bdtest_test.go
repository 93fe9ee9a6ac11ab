package bdtest_test

import (
	"strings"
	"testing"

	"bdx/e2e/bdtest"
)

func TestRealBdKeepsAnIssue(t *testing.T) {
	w := bdtest.New(t)
	id := w.Run(t, "create", "--silent", "--title=First light")
	if got := w.Run(t, "show", id); !strings.HasPrefix(id, "demo-") || !strings.Contains(got, "First light") {
		t.Fatalf("bd show %s = %s", id, got)
	}
}
