package api

import "bdx/models"

// Plugins lists the installed plugins.
type Plugins struct {
	Plugins models.Plugins `json:"plugins"`
}
