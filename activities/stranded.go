package activities

import (
	"context"
	"slices"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

const (
	// outOfReach begins what a mission or ledger says while its machine is away.
	outOfReach = "Out of reach: "
	// GivenUp is the error of a mission whose machine was given up.
	GivenUp = "An admin gave up the mission's machine. If that machine is still running, its agent may be too; its work is in that machine's data folder."
)

// TendStranded stalls the missions, and marks stale the ledgers, that no
// machine is there for, and clears those marks when one is. Nothing is moved
// elsewhere, since a machine that is silent may still have its agents at work.
func (a *Missions) TendStranded(ctx context.Context) error {
	r := a.Store.Read(ctx)
	machines, err := r.Machines()
	if err != nil {
		return err
	}
	var present, offered []string
	for _, on := range machines {
		if on.Present() {
			present = append(present, on.Name)
			offered = append(offered, on.Hosted()...)
		}
	}
	missions, err := r.Misplaced(present, offered, outOfReach)
	if err != nil {
		return err
	}
	for _, m := range missions {
		if strand(machines, &m) == nil {
			continue
		}
		if _, err := a.Store.UpdateMission(ctx, m.ID, func(tx *store.Tx, m *models.Mission) error {
			machines, err := tx.Machines()
			if change := strand(machines, m); err == nil && change != nil {
				return change(tx, m)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return a.tendLedgers(ctx, present)
}

// strand returns the change that the machines' states call for in m, or nil.
func strand(machines []models.Machine, m *models.Mission) func(*store.Tx, *models.Mission) error {
	able := slices.DeleteFunc(slices.Clone(machines), func(on models.Machine) bool {
		return on.State == models.MachineGivenUp || on.Name != m.Machine && (m.Machine != "" || !slices.Contains(on.Hosted(), m.Provider))
	})
	reason := outOfReach + "no machine that is up offers " + m.Provider + "."
	if m.Machine != "" {
		reason = outOfReach + "machine " + m.Machine + " is gone, and its agents may still be working. Start bdx there again, or run `bdx machines give-up " + m.Machine + "`."
	}
	switch {
	case slices.ContainsFunc(able, models.Machine.Present):
		if strings.HasPrefix(m.WaitReason, outOfReach) {
			return stall("")
		}
	case m.Status.Final():
		if m.WrappingUp && len(able) == 0 {
			return leaveIssue
		}
	case m.Status == models.Queued && m.CancelRequested:
		return abandon(ending{status: models.Cancelled})
	case len(able) == 0 && m.Machine != "":
		return abandon(ending{status: models.Failed, err: GivenUp, adrift: true})
	case len(able) == 0 && m.CancelRequested:
		return abandon(ending{status: models.Failed, err: "No machine offers " + m.Provider + " any more, so bdx could not stop the agent. It may still be working; check with the provider before you retry.", adrift: true})
	case m.WaitReason != reason:
		return stall(reason)
	}
	return nil
}

func stall(reason string) func(*store.Tx, *models.Mission) error {
	return func(_ *store.Tx, m *models.Mission) error {
		m.Stall(reason)
		return nil
	}
}

func abandon(e ending) func(*store.Tx, *models.Mission) error {
	return func(tx *store.Tx, m *models.Mission) error {
		if err := cutShort(e)(tx, m); err != nil {
			return err
		}
		return leaveIssue(tx, m)
	}
}

// leaveIssue ends a wrap-up that no machine will do.
func leaveIssue(_ *store.Tx, m *models.Mission) error {
	if m.WrappingUp && m.Status != models.Succeeded && m.IssueID != "" {
		m.IssueNote = "The agent may still hold the issue. " + HowToRelease(m)
	}
	m.WrappingUp = false
	return nil
}

func (a *Missions) tendLedgers(ctx context.Context, present []string) error {
	// marked returns the project with its mark set or cleared, and whether that changes it.
	marked := func(r store.Reader, id string) (models.Project, bool, error) {
		p, err := r.Project(id)
		if err != nil {
			return p, false, err
		}
		machine, err := r.LedgerMachine(id)
		was := p.Ledger.Stale
		switch {
		case was != "" && !strings.HasPrefix(was, outOfReach):
		case slices.Contains(present, machine):
			p.Ledger.Stale = ""
		case machine == "":
			p.Ledger.Stale = outOfReach + "no machine that is up is set to read the Dolt server."
		default:
			p.Ledger.Stale = outOfReach + "machine " + machine + ", which has the folder, is gone."
		}
		return p, err == nil && p.Ledger.Stale != was, err
	}
	projects, err := a.Store.Read(ctx).Projects()
	for _, p := range projects {
		_, changed, err := marked(a.Store.Read(ctx), p.ID)
		if changed {
			err = a.Store.Write(ctx, func(tx *store.Tx) error {
				p, changed, err := marked(tx.Reader, p.ID)
				if !changed {
					return err
				}
				return tx.SaveProject(p)
			})
		}
		if err != nil {
			return err
		}
	}
	return err
}
