package activities

import (
	"cmp"
	"slices"

	"bdx/activities/providers"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// CapacityGate keeps local agents within their machine's and their project's
// limits. It counts rows, so the limits hold across restarts and processes.
func CapacityGate(set *providers.Set, cfg *config.Config) Gate {
	limit := func(project string) int { return cmp.Or(cfg.Projects[project].MaxAgents, cfg.Agents.MaxPerProject) }
	var local []string
	for _, p := range set.Infos() {
		if p.Local {
			local = append(local, p.ID)
		}
	}
	return func(r store.Reader, m *models.Mission) (*Hold, error) {
		if !slices.Contains(local, m.Provider) && !models.IsPluginProvider(m.Provider) {
			return nil, nil
		}
		contenders, err := r.Contenders(local)
		if err != nil {
			return nil, err
		}
		// Other machines' agents count against their projects, but take no place here.
		places := cfg.Agents.Max
		contenders = slices.DeleteFunc(contenders, func(c store.Contender) bool { return c.Machine != m.Machine && c.Status == models.Queued })
		for _, c := range contenders {
			if c.Machine != m.Machine {
				places++
			}
		}
		if m.Attention != models.AttentionCapacity {
			contenders = append(contenders, store.Contender{ID: m.ID, ProjectID: m.ProjectID, Status: models.Queued, CreatedAt: m.CreatedAt})
		}
		if slices.Contains(admit(contenders, places, limit), m.ID) {
			return nil, nil
		}
		return &Hold{Attention: models.AttentionCapacity, Reason: "waiting for another local agent to finish"}, nil
	}
}

// admit returns the waiting contenders that get the free places. Each goes to
// the project with the fewest agents, so that one backlog starves no other,
// and then to whoever comes first in contenders.
func admit(contenders []store.Contender, total int, limit func(project string) int) (ids []string) {
	agents := map[string]int{}
	var waiting []store.Contender
	for _, c := range contenders {
		if c.Status == models.Queued {
			waiting = append(waiting, c)
		} else {
			agents[c.ProjectID]++
			total--
		}
	}
	for ; total > 0; total-- {
		best := -1
		for i, c := range waiting {
			if n := agents[c.ProjectID]; n < limit(c.ProjectID) && (best < 0 || n < agents[waiting[best].ProjectID]) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		ids = append(ids, waiting[best].ID)
		agents[waiting[best].ProjectID]++
		waiting = slices.Delete(waiting, best, best+1)
	}
	return ids
}
