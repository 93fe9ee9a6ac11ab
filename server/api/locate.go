package api

import (
	"strings"

	"bdx/models"
)

// LocateQuery is what a person names: an issue's or a mission's id, a project,
// both or neither.
type LocateQuery struct {
	ID        string `form:"id"`
	ProjectID string `form:"project_id"`
}

// Places are the meanings that a LocateQuery can have; there is at least one.
type Places struct {
	Places []Place `json:"places"`
}

// Place is a project and, if an id was given, what it means there.
type Place struct {
	ProjectID string `json:"project_id"`
	// Dir is the linked folder, which only admins are told.
	Dir     string `json:"dir,omitempty"`
	IssueID string `json:"issue_id,omitempty"`
	// Mission is the one named, or the issue's live or else latest one.
	Mission *Mission `json:"mission,omitempty"`
}

// Only returns the place if there is just one, and otherwise asks for a project.
func (p Places) Only() (Place, error) {
	if len(p.Places) == 1 {
		return p.Places[0], nil
	}
	ambiguity := "there are several projects"
	var ids []string
	for _, place := range p.Places {
		if ids = append(ids, place.ProjectID); place.IssueID != "" {
			ambiguity = "several projects have an issue " + place.IssueID
		}
	}
	return Place{}, models.Errorf(models.BadRequest, "%s (%s); pick one with --project", ambiguity, strings.Join(ids, ", "))
}

// NeedMission returns the place's mission, or NotFound.
func (p Place) NeedMission() (Mission, error) {
	if p.Mission == nil {
		return Mission{}, models.Errorf(models.NotFound, "%s has no mission for %s", p.ProjectID, p.IssueID)
	}
	return *p.Mission, nil
}
