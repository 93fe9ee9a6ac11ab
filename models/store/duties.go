package store

import (
	"context"

	"bdx/models"
)

// DoltDuty is the duty of mirroring the Dolt server's databases.
const DoltDuty = "dolt"

// LedgerMachine returns the one machine that mirrors a project's ledger. In a
// cluster, "" means that none does.
func (r Reader) LedgerMachine(projectID string) (string, error) {
	p, err := r.Project(projectID)
	if err != nil || p.Dir != "" {
		return p.Machine, err
	}
	return r.dutyHolder(DoltDuty)
}

// dutyHolder returns the machine that is up and has the duty, or "".
func (r Reader) dutyHolder(duty string) (machine string, err error) {
	err = r.db.Raw("SELECT m.name FROM duties d JOIN machines m ON m.name = d.machine WHERE d.name = ? AND m.state = ?",
		duty, models.MachineUp).Scan(&machine).Error
	return machine, err
}

// TakeDuty reports whether this machine has a duty, taking it if no machine
// that is up does. Outside a cluster every duty is this process's.
func (s *Store) TakeDuty(ctx context.Context, duty string) (bool, error) {
	if s.machine == "" {
		return true, nil
	}
	holder, err := s.Read(ctx).dutyHolder(duty)
	if err == nil && holder == "" {
		err = s.Write(ctx, func(tx *Tx) (err error) {
			if holder, err = tx.dutyHolder(duty); err != nil || holder != "" {
				return err
			}
			holder = s.machine
			return tx.db.Exec("INSERT INTO duties VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET machine = excluded.machine", duty, holder).Error
		})
	}
	return err == nil && holder == s.machine, err
}
