package store

import (
	"time"

	"gorm.io/gorm"

	"bdx/config"
	"bdx/models"
)

// TopicBudgets fires when a limit is changed.
const TopicBudgets Topic = "budgets"

type budgetRow struct {
	Holder string `gorm:"primaryKey"`
	Day    string `gorm:"primaryKey"`
	models.Budget
}

func (budgetRow) TableName() string { return "budgets" }

// Allowances returns the budgets that limit a mission: its own, its
// autopilot's and its project's for today, where those have a limit.
func (r Reader) Allowances(cfg *config.Config, m models.Record) (limited []models.Allowance, err error) {
	all, err := r.limits(cfg, m.ProjectID, m.ID, m.AutopilotID, m.ProjectID)
	for _, a := range all {
		if err == nil && a.Limit != (models.Budget{}) {
			a.Spent, err = r.spent(a)
			limited = append(limited, a)
		}
	}
	return limited, err
}

// Allowance returns the budget of a project, or of its mission or autopilot.
func (r Reader) Allowance(cfg *config.Config, projectID, holder string) (models.Allowance, error) {
	found, err := r.limits(cfg, projectID, holder)
	if err != nil {
		return models.Allowance{}, err
	}
	found[0].Spent, err = r.spent(found[0])
	return found[0], err
}

// SetBudget changes the limits that b sets, and leaves the others.
func (tx *Tx) SetBudget(holder string, b models.Budget) error {
	row := budgetRow{Holder: holder, Day: dayOf(holder)}
	if err := tx.db.Where("holder = ? AND day = ?", row.Holder, row.Day).Find(&row).Error; err != nil {
		return err
	}
	row.Budget = b.Or(row.Budget)
	tx.Notify(TopicBudgets, TopicAdmission)
	return tx.upsert(&row)
}

// dayOf returns today for a project, and "" for any other holder.
func dayOf(holder string) string {
	if holder == "" || models.IsMissionID(holder) || models.IsAutopilotID(holder) {
		return ""
	}
	return time.Now().Format(time.DateOnly)
}

func (r Reader) limits(cfg *config.Config, projectID string, holders ...string) ([]models.Allowance, error) {
	rows, err := find[budgetRow](r.db.Where("holder IN ?", holders))
	own, all := cfg.Projects[projectID].Budgets, make([]models.Allowance, len(holders))
	for i, holder := range holders {
		a := models.Allowance{Holder: holder, Day: dayOf(holder)}
		if a.Day != "" {
			a.Limit = budgetOf(own.Daily).Or(budgetOf(cfg.Budgets.Daily))
		} else if !a.Shared() {
			a.Limit = budgetOf(own.Mission).Or(budgetOf(cfg.Budgets.Mission))
		}
		for _, row := range rows {
			if row.Holder == holder && row.Day == a.Day {
				a.Limit = row.Or(a.Limit)
			}
		}
		all[i] = a
	}
	return all, err
}

func budgetOf(b config.Budget) models.Budget {
	return models.Budget{USD: b.USD, Tokens: int64(b.Tokens), Minutes: b.Time.Minutes()}
}

// spent adds up an allowance's runs, live ones included. A run that works
// through midnight counts in full on both days; one that was parked over it
// brings nothing into the new day.
func (r Reader) spent(a models.Allowance) (s models.Spend, err error) {
	const atWork = "runs.number = missions.run_number AND missions.status IN ('launching', 'launched', 'running')"
	runs := r.db.Table("missions").Joins("JOIN runs ON runs.mission_id = missions.id").Where("runs.claimed_at IS NOT NULL")
	switch {
	case a.Day != "":
		midnight := models.Midnight(0).UTC()
		runs = runs.Where("missions.project_id = ? AND (runs.claimed_at >= ? OR runs.stopped_at >= ? OR "+atWork+")", a.Holder, midnight, midnight)
	case a.Shared():
		runs = runs.Where("missions.autopilot_id = ? AND missions.autopilot_id <> ''", a.Holder)
	default:
		runs = runs.Where("missions.id = ?", a.Holder)
	}
	runs = runs.Session(&gorm.Session{})
	sum := func(figure, earlier string) string {
		if a.Day != "" {
			figure += " - runs.earlier_" + earlier
		}
		return "SUM(" + figure + ")"
	}
	err = runs.Select(sum("runs.cost_usd", "usd") + " AS usd, " +
		sum("COALESCE(runs.input_tokens + runs.output_tokens, runs.input_tokens, runs.output_tokens)", "tokens") + " AS tokens, " +
		"COALESCE(" + sum("runs.worked_ms / 60000.0", "minutes") + ", 0) AS minutes, " +
		"COUNT(CASE WHEN runs.cost_usd IS NULL OR runs.unpriced THEN 1 END) AS unpriced").Scan(&s).Error
	if err != nil {
		return s, err
	}
	live, err := find[models.Run](runs.Select("runs.claimed_at, runs.cap_usd").Where(atWork))
	for _, run := range live {
		s.Minutes += time.Since(*run.ClaimedAt).Minutes()
		s.Reserved += run.CapUSD
	}
	return s, err
}
