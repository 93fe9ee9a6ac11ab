package models

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Budget limits what agents may consume. A zero field sets no limit.
type Budget struct {
	USD    float64 `json:"usd,omitempty" gorm:"column:usd"`
	Tokens int64   `json:"tokens,omitempty"`
	// Minutes is the time that agents work, added up over parallel runs.
	Minutes float64 `json:"minutes,omitempty"`
}

// Or fills in the limits that b leaves unset.
func (b Budget) Or(other Budget) Budget {
	return Budget{cmp.Or(b.USD, other.USD), cmp.Or(b.Tokens, other.Tokens), cmp.Or(b.Minutes, other.Minutes)}
}

// Check returns BadRequest for a limit that is negative or absurd.
func (b Budget) Check() error {
	const most = 1e8 // dollars or minutes
	if b.Tokens < 0 || !(b.USD >= 0 && b.USD <= most && b.Minutes >= 0 && b.Minutes <= most) {
		return Errorf(BadRequest, "a budget's limits must be above 0, and usd and minutes at most %s", humanize.Comma(most))
	}
	return nil
}

func (b Budget) String() string {
	var limits []string
	if b.USD > 0 {
		limits = append(limits, dollars(b.USD))
	}
	if b.Tokens > 0 {
		limits = append(limits, tokens(b.Tokens))
	}
	if b.Minutes > 0 {
		limits = append(limits, agentTime(b.Minutes))
	}
	return cmp.Or(strings.Join(limits, ", "), "no limit")
}

// Spend is what some runs have consumed. A nil field was not reported by any.
type Spend struct {
	USD     *float64 `json:"usd" gorm:"column:usd"`
	Tokens  *int64   `json:"tokens"`
	Minutes float64  `json:"minutes"`
	// Unpriced counts the runs whose cost is unknown, or partly so; USD has only what is known.
	Unpriced int `json:"unpriced_runs"`
	// Reserved is the money that live runs may yet spend under their own caps.
	Reserved float64 `json:"-"`
}

// Cost says what the runs cost, as far as that is known.
func (s Spend) Cost() string {
	switch {
	case s.Unpriced == 0:
		return dollars(orZero(s.USD))
	case RoundUSD(orZero(s.USD)) == 0:
		return "cost unknown"
	}
	return "at least " + dollars(*s.USD)
}

func (s Spend) String() string {
	used := tokens(orZero(s.Tokens))
	if s.Tokens == nil && s.Unpriced > 0 {
		used = "tokens unknown"
	}
	return s.Cost() + ", " + used + ", " + agentTime(s.Minutes)
}

// Allowance is a budget and what has been spent of it.
type Allowance struct {
	// Holder is the id of the mission, autopilot or project whose budget it is.
	Holder string `json:"holder"`
	// Day is set on a project's, which starts again at local midnight.
	Day   string `json:"day,omitempty"`
	Limit Budget `json:"limit"`
	Spent Spend  `json:"spent"`
}

// Shared reports whether other missions draw on it too.
func (a Allowance) Shared() bool { return !IsMissionID(a.Holder) }

// Name says whose budget it is.
func (a Allowance) Name() string {
	switch {
	case a.Day != "":
		return fmt.Sprintf("%s's budget for %s", a.Holder, a.Day)
	case a.Shared():
		return "the autopilot's budget"
	}
	return "the mission's budget"
}

// Exhausted says which limit is reached and how to raise it, or returns "".
// The words stay the same for as long as the limit does.
func (a Allowance) Exhausted() string {
	var limit, flag string
	switch l, s := a.Limit, a.Spent; {
	case l.USD > 0 && a.MoneyLeft() <= 0:
		limit, flag = dollars(l.USD), "--usd AMOUNT"
	case l.Tokens > 0 && orZero(s.Tokens) >= l.Tokens:
		limit, flag = tokens(l.Tokens), "--tokens COUNT"
	case l.Minutes > 0 && s.Minutes >= l.Minutes:
		limit, flag = agentTime(l.Minutes), "--time DURATION"
	default:
		return ""
	}
	return fmt.Sprintf("%s (%s) is spent; to raise it: bdx budget %s %s", a.Name(), limit, a.Holder, flag)
}

// MoneyLeft is the limit less the known cost.
func (a Allowance) MoneyLeft() float64 { return RoundUSD(a.Limit.USD - orZero(a.Spent.USD)) }

// RoundUSD drops the error that adding floats leaves in a sum of money.
func RoundUSD(usd float64) float64 { return math.Round(usd*1e6) / 1e6 }

// Count takes in what the present attempt has consumed so far. Reporting the
// same figures again adds nothing.
func (m *Mission) Count(sofar Usage) {
	if more := sofar.Beyond(m.Run.Counted); more != (Usage{}) {
		m.Usage, m.Run.Usage, m.Run.Counted = m.Usage.Plus(more), m.Run.Usage.Plus(more), m.Run.Counted.Plus(more)
	}
}

// Beyond returns by how much each figure of u is above v's; nil where it is not.
func (u Usage) Beyond(v Usage) Usage {
	return Usage{excess(u.InputTokens, v.InputTokens), excess(u.OutputTokens, v.OutputTokens), excess(u.CostUSD, v.CostUSD)}
}

// Midnight returns the start of the local day that is so many after today.
func Midnight(days int) time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day+days, 0, 0, 0, 0, time.Local)
}

// OpenAccounts readies the run for an attempt that may spend capUSD, if that is above 0.
func (r *Run) OpenAccounts(capUSD float64) {
	r.Counted, r.Parking, r.CapUSD = Usage{}, false, capUSD
	if r.StoppedAt != nil && r.StoppedAt.Before(Midnight(0)) {
		worked := time.Duration(r.WorkedMS) * time.Millisecond
		r.Earlier = Budget{orZero(r.Usage.CostUSD), orZero(r.Usage.InputTokens) + orZero(r.Usage.OutputTokens), worked.Minutes()}
	}
}

// Clock closes the accounts of the attempt that is ending. Its provider may
// know that it ended earlier than now.
func (r *Run) Clock(reportedMS *int64) {
	worked := time.Since(*r.ClaimedAt).Milliseconds()
	if reportedMS != nil && *reportedMS >= 0 {
		worked = min(worked, *reportedMS)
	}
	r.WorkedMS += worked
	r.StoppedAt, r.Unpriced = new(Now()), r.Unpriced || r.Counted.CostUSD == nil
}

// MetCap reports whether the present attempt has spent all that it was allowed.
func (r Run) MetCap() bool { return r.CapUSD > 0 && RoundUSD(orZero(r.Counted.CostUSD)-r.CapUSD) >= 0 }

func excess[T int64 | float64](now, before *T) *T {
	switch {
	case now == nil || *now < 0 || before != nil && *now <= *before:
		return nil
	case before == nil:
		return now
	}
	return new(*now - *before)
}

func orZero[T int64 | float64](n *T) T { return *cmp.Or(n, new(T)) }

func dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

func tokens(n int64) string { return humanize.Comma(n) + " tokens" }

func agentTime(minutes float64) string {
	return time.Duration(minutes*float64(time.Minute)).Round(time.Second).String() + " of agent time"
}
