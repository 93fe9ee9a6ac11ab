package api

import "bdx/models"

// Machines lists a cluster's machines, oldest first.
type Machines struct {
	Machines []Machine `json:"machines"`
}

// Machine is a machine, and how many live missions are tied to it.
type Machine struct {
	models.Machine
	Missions int `json:"missions"`
}
