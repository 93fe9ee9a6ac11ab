package models

// Issue is the mirror's copy of a ledger's issue.
type Issue struct {
	ProjectID          string `gorm:"primaryKey"`
	ID                 string `gorm:"primaryKey"`
	Title              string
	Description        string
	AcceptanceCriteria string
	Status             string
	Assignee           string
}
