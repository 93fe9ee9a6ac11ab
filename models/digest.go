package models

import (
	"slices"
	"strings"
	"time"
)

// The days of a digest that are not a day of the week.
const (
	DigestOff   = "off"
	DigestDaily = "daily"
)

// DigestDays lists what a plan's Day may be.
var DigestDays = []string{DigestOff, DigestDaily, "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// DigestPlan says when the digest is sent.
type DigestPlan struct {
	Day   string `json:"day"`
	Clock string `json:"time"` // such as 09:00
	// TimeZone is an IANA name; "" means the machine's.
	TimeZone string `json:"time_zone,omitempty"`
}

// Checked returns the plan in its usual spelling, or BadRequest.
func (p DigestPlan) Checked() (DigestPlan, error) {
	p.Day, p.TimeZone = strings.ToLower(strings.TrimSpace(p.Day)), strings.TrimSpace(p.TimeZone)
	if !slices.Contains(DigestDays, p.Day) {
		return p, Errorf(BadRequest, "day must be one of %s", strings.Join(DigestDays, ", "))
	}
	clock, err := time.Parse("15:04", strings.TrimSpace(p.Clock))
	if err != nil {
		return p, Errorf(BadRequest, "time must be hours and minutes, such as 09:00")
	}
	if _, err := time.LoadLocation(p.TimeZone); err != nil || p.TimeZone == "Local" {
		return p, Errorf(BadRequest, "time_zone must be a name such as Europe/Paris")
	}
	p.Clock = clock.Format("15:04")
	return p, nil
}

// Cron returns the days and time as a cron expression.
func (p DigestPlan) Cron() string {
	hour, minute, _ := strings.Cut(p.Clock, ":")
	if p.Day == DigestDaily {
		return minute + " " + hour + " * * *"
	}
	return minute + " " + hour + " * * " + p.Day[:3]
}

// Work is what a project's missions did over a period.
type Work struct {
	ProjectID                    string
	Succeeded, Failed, Cancelled int   // missions that ended so
	Live                         int   // missions that have not ended
	Usage                        Usage `gorm:"embedded"` // of the runs that ended
}
