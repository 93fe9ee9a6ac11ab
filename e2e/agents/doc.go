// Package agents tests local agents on the built binary: a fake one for every
// way that a run can go, and the real programs against a scripted model.
package agents
