package api

import "bdx/models"

// Approvals lists the approvals that wait for an answer.
type Approvals struct {
	Approvals []models.Approval `json:"approvals"`
}

// ApprovalEnvelope answers an approval or a denial.
type ApprovalEnvelope struct {
	Approval models.Approval `json:"approval"`
}
