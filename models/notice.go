package models

import "time"

// Notice is a need that is not a mission's: a failed tool call, an issue that
// an autopilot set aside, or an autopilot that paused itself. It exists until
// that is dealt with or dismissed.
type Notice struct {
	ID string `json:"id"`
	// Subject names what it is about, which has one notice at most.
	Subject   string    `json:"-"`
	Title     string    `json:"title"`
	Text      string    `json:"text"`
	Path      string    `json:"path"` // the page that tells more
	CreatedAt time.Time `json:"created_at"`
}
