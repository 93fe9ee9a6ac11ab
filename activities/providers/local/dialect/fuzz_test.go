package dialect

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A limit that names no year lifts within the next one, and not long ago.
func FuzzResetsAt(f *testing.F) {
	f.Add("You've hit your limit · resets 3am (Europe/Paris)", uint32(1_800_000_000))
	f.Add("resets Jan 1 at 12:30am", uint32(1_798_761_000))
	f.Add("try again at Apr 23rd, 2027 10:42 AM", uint32(0))
	f.Add("resets Feb 99 99:99pm (No/Where)", uint32(0))
	f.Fuzz(func(t *testing.T, failure string, seconds uint32) {
		ended := time.Unix(int64(seconds), 0).UTC()
		at := (&Transcript{Ending: &Ending{Failure: failure}}).ResetsAt(ended)
		match := resetWords.FindStringSubmatch(failure)
		switch {
		case match == nil:
			require.Zero(t, at)
		case match[1] == "":
			require.WithinRange(t, at, ended.Add(-time.Hour), ended.Add(27*time.Hour))
		case match[3] == "":
			require.WithinRange(t, at, ended.AddDate(0, 0, -2), ended.AddDate(1, 4, 0)) // a day may be written as 99
		}
	})
}
