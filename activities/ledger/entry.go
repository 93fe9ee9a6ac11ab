package ledger

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"bdx/config"
	"bdx/models"
)

// sketch is what the graph needs of a record. It has none of the text, so those
// of a whole export are cheap to keep between reads. Its ids are redacted.
type sketch struct {
	id, status                     string
	links                          []link
	updated, deferUntil, lastEvent time.Time
	ephemeral                      bool
	work                           bool // not pinned, and of a type that bd ready lists
	digest                         [sha256.Size]byte
	size                           int
}

type link struct {
	target, kind string
	anyChild     bool // one closed child ends a wait
}

func newSketch(r *Record, scrubber *config.Scrubber) *sketch {
	issue := r.issue(scrubber)
	events := r.history(issue, scrubber)
	encoded, _ := json.Marshal([]any{issue, events}) // issue lets through only times and metadata that encode
	s := &sketch{
		id: issue.ID, status: r.Status, updated: issue.UpdatedAt, deferUntil: issue.DeferUntil, ephemeral: r.Ephemeral,
		work: !r.Pinned && !slices.Contains(models.NotWork, r.IssueType), digest: sha256.Sum256(encoded), size: len(encoded),
	}
	if len(events) > 0 {
		s.lastEvent = events[len(events)-1].CreatedAt
	}
	clean := cleaner(scrubber)
	for _, e := range r.Dependencies {
		s.links = append(s.links, link{clean(e.Target), e.Type, bytes.Contains(e.Metadata, []byte("any-children"))})
	}
	return s
}

// Digest changes whenever what Issue returns does.
func (e Entry) Digest() string {
	text := append(make([]byte, 0, 256), e.vertex.digest[:]...)
	text = strconv.AppendBool(strconv.AppendBool(text, e.Ready), e.Blocked)
	for _, ref := range e.vertex.dependents {
		text = append(append(append(append(text, 0), ref.ID...), 0), ref.DepType...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

// Size is roughly how many bytes the issue and its history hold.
func (e Entry) Size() int { return e.vertex.size }

// Issue builds the whole issue and its history, oldest first.
func (e Entry) Issue() (models.Issue, []models.IssueEvent) {
	r, scrubber := e.vertex.record(), e.vertex.scrubber
	issue := r.issue(scrubber)
	issue.Ready, issue.Blocked, issue.DependentCount = e.Ready, e.Blocked, len(e.vertex.dependents)
	for _, ref := range e.vertex.dependents {
		issue.Dependents = append(issue.Dependents, models.IssueRef{ID: ref.ID, DepType: cleaner(scrubber)(ref.DepType)})
	}
	return issue, r.history(issue, scrubber)
}

func byID(a, b models.IssueRef) int { return cmp.Compare(a.ID, b.ID) }
