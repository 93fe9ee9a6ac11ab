package dialect

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// limitWords is tried only on failures, as a summary may well talk of limits.
	limitWords = regexp.MustCompile(`(?i)(hit|reached) your [\w -]{0,30}limit|usage limit|(status:?|error:?|code"?:?|\() ?429\b|too many requests|resource_exhausted`)

	// resetWords matches "resets 3am (Europe/Paris)", "resets Sep 6 at 1:30pm"
	// and "try again at Apr 23rd, 2027 10:42 AM".
	resetWords = regexp.MustCompile(`(?i)(?:resets?|try again)(?: at)? (?:([a-z]{3}) (\d\d?)(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?(\d\d?)(?::(\d\d))? ?([ap])m(?: \(([\w/+-]+)\))?`)
)

// ResetsAt returns when the usage limit that ended the run lifts, or the zero
// time if the agent did not say. ended is when the agent said it, in its zone.
func (t *Transcript) ResetsAt(ended time.Time) time.Time {
	match := resetWords.FindStringSubmatch(t.Ending.Failure)
	if !t.resetsAt.IsZero() || match == nil {
		return t.resetsAt
	}
	number := func(group int) int {
		n, _ := strconv.Atoi(match[group]) // an absent group counts as 0
		return n
	}
	if zone, err := time.LoadLocation(match[7]); match[7] != "" && err == nil {
		ended = ended.In(zone)
	}
	hour := number(4) % 12
	if strings.EqualFold(match[6], "p") {
		hour += 12
	}
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, hour, number(5), 0, 0, ended.Location())
	}

	// What is left out is the nearest to come. Messages are rounded, so a time
	// that has only just passed means now, and not the next day or year.
	year, month, day := ended.Date()
	at, next := on(year, month, day), on(year, month, day+1)
	if named, err := time.Parse("Jan", match[1]); err == nil {
		if number(3) != 0 {
			return on(number(3), named.Month(), number(2))
		}
		at, next = on(year, named.Month(), number(2)), on(year+1, named.Month(), number(2))
	}
	if ended.Sub(at) > time.Hour {
		return next
	}
	return at
}
