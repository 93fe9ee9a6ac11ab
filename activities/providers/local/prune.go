package local

// Prune deletes the output, the agent's home and the clone's record of each
// expired mission whose work has all arrived.
func (h *Host) Prune(expired func(missionID string) bool) error {
	return h.clones.Forget(expired, func(missionID, clone string) {
		h.discard(h.path(runsDir, missionID), h.privatePath(clone, ""))
	})
}
