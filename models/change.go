package models

// Launched reports whether the change from before to m started an agent.
func (m *Mission) Launched(before *Mission) bool {
	return m.Status.Started() && !before.Status.Started()
}

// Ended reports whether the change from before to m ended a run.
func (m *Mission) Ended(before *Mission) bool { return m.Status.Final() && !before.Status.Final() }
