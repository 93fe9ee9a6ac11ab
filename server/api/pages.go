package api

import "bdx/models"

// PageQuery selects pages: all of them, or the one with a name or id.
type PageQuery struct {
	Name string `form:"name"`
}

// Pages lists pages by name.
type Pages struct {
	Pages []models.Page `json:"pages"`
}

// PageInput makes a page. Only an admin may give it metadata.
type PageInput struct {
	Name     string          `json:"name"`
	Metadata models.Metadata `json:"metadata,omitzero"`
}

// PageEnvelope holds a page without its bullets.
type PageEnvelope struct {
	Page models.Page `json:"page"`
}

// Edited answers an edit.
type Edited struct {
	// Bullet holds the edit's effect.
	Bullet models.Bullet `json:"bullet"`
	// Conflict means that the text would have overwritten a change that its author
	// had not seen, and so Bullet is a new one beside it.
	Conflict bool `json:"conflict,omitempty"`
}

// PageHistory is a stretch of a page's revisions, newest first.
type PageHistory struct {
	Revisions []models.PageRevision `json:"revisions"`
	Total     int                   `json:"total"`
	Offset    int                   `json:"offset"`
}
