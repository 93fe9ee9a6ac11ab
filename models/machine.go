package models

import (
	"slices"
	"time"
)

// Machine is one data folder of a cluster, and the process that runs on it.
// Wherever a machine is named, "" means any; outside a cluster it is always "".
type Machine struct {
	Name  string       `json:"name" gorm:"primaryKey"`
	Role  string       `json:"role"`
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

// The roles. A server is a worker that also serves the API.
const (
	ServerRole = "server"
	WorkerRole = "worker"
)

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

// Hosted returns the ids of the machine's active providers whose agents run elsewhere.
func (m Machine) Hosted() (ids []string) {
	for _, p := range m.Providers {
		if p.Active() && !p.Local {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// Sharers counts the machines that are up and pass the test, or returns 1 if none do.
func Sharers(machines []Machine, test func(Machine) bool) (n int) {
	for _, m := range machines {
		if m.State == MachineUp && test(m) {
			n++
		}
	}
	return max(n, 1)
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

// EmbeddedTemporal is the Temporal fingerprint of a process that has its own.
const EmbeddedTemporal = "embedded"

// CheckPeer returns Conflict if the two machines cannot safely share a database.
func (m Machine) CheckPeer(other Machine) error {
	switch {
	case m.Temporal == EmbeddedTemporal || other.Temporal == EmbeddedTemporal:
		return Errorf(Conflict, "machine %s is using this database too, and an embedded Temporal serves only one process; set BDX_TEMPORAL_ADDRESS on both, or stop that one", other.Name)
	case m.Temporal != "" && other.Temporal != "" && m.Temporal != other.Temporal:
		return Errorf(Conflict, "machine %s uses this database with a different Temporal or namespace, so both would drive every mission; give both the same BDX_TEMPORAL_ADDRESS and BDX_TEMPORAL_NAMESPACE, or stop every process before you change them", other.Name)
	case m.Secrets != other.Secrets:
		return Errorf(Conflict, "machine %s uses this database with a different admin.token; set BDX_SECRETS_DIR to a folder that all machines share, or stop every process before you change the token", other.Name)
	}
	return nil
}

// Offered returns own, followed by what only the machines offer. An active
// provider takes the place of an inactive one with its id.
func Offered(own []ProviderInfo, machines []Machine) []ProviderInfo {
	all := append([]ProviderInfo{}, own...)
	for _, m := range machines {
		for _, p := range m.Providers {
			switch i := slices.IndexFunc(all, func(known ProviderInfo) bool { return known.ID == p.ID }); {
			case m.State == MachineGivenUp:
			case i < 0:
				all = append(all, p)
			case p.Active() && !all[i].Active():
				all[i] = p
			}
		}
	}
	return all
}

// ReleaseIssueWorkflow frees an issue in its project's linked folder. Its argument is a Release.
const ReleaseIssueWorkflow = "ReleaseIssue"

// Release names an issue to free, if Actor has it in progress.
type Release struct {
	ProjectID string `json:"project_id"`
	IssueID   string `json:"issue_id"`
	Actor     string `json:"actor"`
}
