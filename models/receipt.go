package models

// Receipt records what a runner made of a request for a run.
type Receipt struct {
	RequestKey string `gorm:"primaryKey"`
	// MissionID is empty if the key is fenced, and so may never start a run.
	MissionID string
	RunNumber int
	// EventSeq is the mission's last event before the run.
	EventSeq int64
}
