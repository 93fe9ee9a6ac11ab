package store

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"bdx/models"
)

// TopicMachines fires when a machine comes, goes or changes its providers.
const TopicMachines Topic = "machines"

// forgetMachineAfter is how long a machine that held nothing is listed as gone.
const forgetMachineAfter = 24 * time.Hour

// Join enters this process in the cluster, in place of its machine's last one.
// It returns Conflict if the machines that are up disagree with it.
func (s *Store) Join(ctx context.Context, me models.Machine, timeout time.Duration) error {
	return s.Write(ctx, func(tx *Tx) error {
		// This process may not be set up for the duties that the last one had.
		if err := tx.db.Exec("DELETE FROM duties WHERE machine = ?", s.machine).Error; err != nil {
			return err
		}
		return tx.beat(s.own(me), timeout, true)
	})
}

// Beat says that this process is alive, and marks as gone the machines that
// have been silent for timeout. Nil Providers and an empty Temporal leave what
// was said before. Conflict means that the process must leave the cluster.
func (s *Store) Beat(ctx context.Context, me models.Machine, timeout time.Duration) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.beat(s.own(me), timeout, false) })
}

func (s *Store) own(me models.Machine) models.Machine {
	me.Name, me.Process, me.State = s.machine, s.Process(), models.MachineUp
	return me
}

func (tx *Tx) beat(me models.Machine, timeout time.Duration, joining bool) error {
	if _, err := appliedMigrations(tx.db); err != nil { // another machine may have been upgraded
		return fmt.Errorf("the cluster's database: %w", err)
	}
	// One clock times everybody, so that none of their own needs to be right.
	if err := tx.db.Raw("SELECT clock_timestamp() AT TIME ZONE 'UTC'").Scan(&me.SeenAt).Error; err != nil {
		return err
	}
	others, err := tx.Machines()
	if err != nil {
		return err
	}
	was := models.Machine{CreatedAt: me.SeenAt}
	if i := slices.IndexFunc(others, func(m models.Machine) bool { return m.Name == me.Name }); i >= 0 {
		was = others[i]
		others = slices.Delete(others, i, i+1)
	}
	switch {
	case joining:
	case was.State == models.MachineGivenUp:
		return models.Errorf(models.Conflict, "an admin gave up machine %s while it was out of touch; start bdx again, which stops the agents of the missions that it lost", me.Name)
	case was.Process != me.Process && was.Process != "":
		return models.Errorf(models.Conflict, "another process has started as machine %s, from a copy of this data folder; give each process a fresh BDX_DATA_DIR", me.Name)
	default:
		me.Temporal = cmp.Or(me.Temporal, was.Temporal)
	}
	if me.Providers == nil {
		me.Providers = was.Providers
	}

	me.CreatedAt, me.SteadySince = was.CreatedAt, was.SteadySince
	if joining || me.SeenAt.Sub(was.SeenAt) > timeout/2 {
		me.SteadySince = me.SeenAt
	}
	// A machine that has agreed all along may follow its Temporal to a new namespace id.
	if me.SteadySince.Equal(me.SeenAt) || was.Temporal == "" {
		for _, other := range others {
			if other.State == models.MachineUp && me.SeenAt.Sub(other.SeenAt) <= timeout {
				if err := me.CheckPeer(other); err != nil {
					return err
				}
			}
		}
	}
	if joining || was.State != me.State || !reflect.DeepEqual(was.Providers, me.Providers) {
		tx.machinesChanged()
	}
	if err := tx.upsert(&me); err != nil {
		return err
	}
	// After an outage of the database everybody has been silent, so only a
	// machine that was itself heard throughout may judge.
	if me.SeenAt.Sub(me.SteadySince) <= timeout {
		return nil
	}
	return tx.judge(others, me.SeenAt, timeout)
}

func (tx *Tx) judge(others []models.Machine, now time.Time, timeout time.Duration) (err error) {
	for _, m := range others {
		ranAgents := slices.ContainsFunc(m.Providers, func(p models.ProviderInfo) bool { return p.Local })
		switch silent := now.Sub(m.SeenAt); {
		case m.Present() && silent > timeout:
			err = tx.setMachineState(m.Name, models.MachineGone)
		case silent > forgetMachineAfter && !ranAgents:
			err = tx.db.Exec(`DELETE FROM machines WHERE name = ? AND name NOT IN (SELECT machine FROM projects)
				AND NOT EXISTS (SELECT 1 FROM missions WHERE missions.machine = machines.name)`, m.Name).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Leave says that this process has stopped, so that its claims and duties are free at once.
func (s *Store) Leave(ctx context.Context) error {
	return s.Write(ctx, func(tx *Tx) error {
		tx.machinesChanged()
		return tx.db.Exec("UPDATE machines SET state = ? WHERE process = ? AND state = ?", models.MachineStopped, s.Process(), models.MachineUp).Error
	})
}

// Machine returns a machine, or NotFound.
func (r Reader) Machine(name string) (models.Machine, error) {
	return take[models.Machine](r.db.Where("name = ?", name), "no machine is named %.40q", name)
}

// GiveUpMachine records that a machine will not return. It returns Conflict
// unless the machine is gone.
func (tx *Tx) GiveUpMachine(name string) error {
	m, err := tx.Machine(name)
	if err != nil {
		return err
	}
	if m.Present() {
		return models.Errorf(models.Conflict, "machine %s is %s; stop it, and give it up once it shows as gone", name, m.State)
	}
	return tx.setMachineState(name, models.MachineGivenUp)
}

func (tx *Tx) setMachineState(name string, state models.MachineState) error {
	tx.machinesChanged()
	return tx.db.Exec("UPDATE machines SET state = ? WHERE name = ?", state, name).Error
}

func (tx *Tx) machinesChanged() { tx.Notify(TopicMachines, TopicAdmission) }

// ProcessIsUp reports whether the process with the given id is, as far as the
// cluster knows, still running.
func (r Reader) ProcessIsUp(id string) (bool, error) {
	return exists(r.db.Model(&models.Machine{}).Where("process = ? AND state = ?", id, models.MachineUp))
}
