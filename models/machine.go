package models

import (
	"slices"
	"time"
)

// Machine is one data folder of a cluster, and the process that runs on it.
// Wherever a machine is named, "" means any; outside a cluster it is always "".
type Machine struct {
	Name  string       `json:"name" gorm:"primaryKey"`
	Role  string       `json:"role"` // server or worker
	State MachineState `json:"state"`
	// Providers are those configured there, its default first.
	Providers []ProviderInfo `json:"providers" gorm:"serializer:json"`
	// SeenAt is its last heartbeat, by the database's clock.
	SeenAt    time.Time `json:"seen_at"`
	CreatedAt time.Time `json:"joined_at"`

	// Process is new at each start.
	Process string `json:"-"`
	// SteadySince is when its heartbeats last began without a gap.
	SteadySince time.Time `json:"-"`
	// Temporal and Secrets are fingerprints on which live machines must agree.
	// Temporal is "" until the machine has reached it.
	Temporal string `json:"-"`
	Secrets  string `json:"-"`
}

// MachineState is how a machine stands with its cluster.
type MachineState string

// The states. Only the first is that of a running process.
const (
	MachineUp      MachineState = "up"
	MachineStopped MachineState = "stopped"  // it shut down a moment ago, and may be restarting
	MachineGone    MachineState = "gone"     // it has been silent for too long
	MachineGivenUp MachineState = "given_up" // an admin has said that it will not return
)

// Present reports whether the machine is up, or is expected back at any moment.
func (m Machine) Present() bool { return m.State == MachineUp || m.State == MachineStopped }

// Offer returns the machine's active provider with the given id.
func (m Machine) Offer(provider string) (ProviderInfo, bool) {
	i := slices.IndexFunc(m.Providers, func(p ProviderInfo) bool { return p.ID == provider && p.Active() })
	if i < 0 {
		return ProviderInfo{}, false
	}
	return m.Providers[i], true
}

// MachineQueue returns the task queue that only the named machine serves.
func MachineQueue(name string) string {
	if name == "" {
		return TaskQueue
	}
	return TaskQueue + ".machine." + name
}

// ProviderQueue returns the task queue of the machines that offer a hosted provider.
func ProviderQueue(id string) string { return TaskQueue + ".provider." + id }

// ClusterQueue returns the task queue of the mission's workflow in a cluster.
func (r Record) ClusterQueue() string {
	if r.Machine != "" {
		return MachineQueue(r.Machine)
	}
	return ProviderQueue(r.Provider)
}
