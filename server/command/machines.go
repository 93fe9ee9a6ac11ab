package command

import (
	"context"
	"errors"
	"strings"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// Machines lists the cluster's machines; none outside a cluster.
func (s *Service) Machines(ctx context.Context, by models.Caller) (api.Machines, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Machines{}, err
	}
	r := s.Store.Read(ctx)
	machines, err := r.Machines()
	loads, loadsErr := r.Loads()
	list := api.Machines{Machines: make([]api.Machine, len(machines))}
	for i, m := range machines {
		m.Providers = append([]models.ProviderInfo{}, m.Providers...)
		list.Machines[i] = api.Machine{Machine: m, Missions: loads[m.Name]}
	}
	return list, errors.Join(err, loadsErr)
}

// GiveUpMachine says that a machine which is gone will not return. A worker
// then fails its missions, which frees their issues.
func (s *Service) GiveUpMachine(ctx context.Context, by models.Caller, name string) (api.Machines, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if err := s.asAdmin(ctx, by, func(tx *store.Tx) error {
		if err := tx.GiveUpMachine(name); err != nil {
			return err
		}
		return s.audit(tx, by, "machine.give_up", name, "")
	}); err != nil {
		return api.Machines{}, err
	}
	return s.Machines(ctx, by)
}

// checkMachine refuses more work for a mission whose machine was given up.
func checkMachine(r store.Reader, m *models.Mission) error {
	if m.Machine == "" {
		return nil
	}
	on, err := r.Machine(m.Machine)
	if on.State == models.MachineGivenUp {
		return models.Errorf(models.Conflict, "the mission's conversation is on machine %s, which was given up; retry it instead", m.Machine)
	}
	return err
}

// JoinCluster has the service go by the cluster's machines. Call it before serving.
func (s *Service) JoinCluster(machines func() []models.Machine) {
	s.cluster = machines
	s.throttle.Share(s.Servers)
}

// offered returns the providers of this process and of its cluster, the default first.
func (s *Service) offered() []models.ProviderInfo { return models.Offered(s.Providers, s.machines()) }

func (s *Service) machines() []models.Machine {
	if s.cluster == nil {
		return nil
	}
	return s.cluster()
}

// Servers returns how many servers are up. Each allows that share of a rate limit.
func (s *Service) Servers() int {
	return models.Sharers(s.machines(), func(m models.Machine) bool { return m.Role == models.ServerRole })
}
