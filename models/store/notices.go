package store

import (
	"gorm.io/gorm/clause"

	"bdx/models"
)

// TopicNotices fires when a notice comes or goes.
const TopicNotices Topic = "notices"

// Notices returns the latest notices, and how many there are in all.
func (r Reader) Notices(limit int) ([]models.Notice, int, error) {
	return window[models.Notice](r.db, "created_at DESC", models.Window{Limit: limit})
}

// DismissNotice deletes a notice and returns it, or NotFound.
func (tx *Tx) DismissNotice(id string) (models.Notice, error) {
	n, err := take[models.Notice](tx.db.Where("id = ?", id), "no notice has the id %.40q", id)
	if err != nil {
		return n, err
	}
	return n, tx.clearNotice(n.Subject)
}

func (tx *Tx) postNotice(n models.Notice) error {
	n.ID, n.CreatedAt = models.NewID("nt"), models.Now()
	tx.Notify(TopicNotices)
	return tx.db.Clauses(clause.OnConflict{DoNothing: true}).Create(&n).Error
}

func (tx *Tx) clearNotice(subject string) error {
	tx.Notify(TopicNotices)
	return tx.db.Delete(&models.Notice{}, "subject = ?", subject).Error
}

// noticeCall posts the failure of a call. A step's is told by its coding task,
// and a mission's by the mission.
func (tx *Tx) noticeCall(c *models.Call) error {
	if c.Status != models.Failed || c.ParentID != "" || c.Result.MissionID != "" {
		return nil
	}
	return tx.postNotice(models.Notice{Subject: c.ID, Title: "Failed: " + c.Title(), Text: c.Error, Path: c.Path()})
}

// noticeTask follows a task, before it is saved, into and out of being set
// aside. What a person's stop sets aside is no news to them.
func (tx *Tx) noticeTask(t models.Task) error {
	was, err := find[models.Task](tx.db.Where("autopilot_id = ? AND issue_id = ? AND stage = ?", t.AutopilotID, t.IssueID, models.StageSetAside))
	aside, subject := t.Stage == models.StageSetAside, t.AutopilotID+"/"+t.IssueID
	if err != nil || aside == (len(was) > 0) {
		return err
	}
	if !aside {
		return tx.clearNotice(subject)
	}
	a, err := tx.Autopilot(t.AutopilotID)
	if err != nil || a.State == models.AutopilotStopping {
		return err
	}
	return tx.postNotice(models.Notice{Subject: subject, Title: "Set aside: " + t.IssueID + " " + t.Title, Text: t.Reason, Path: a.Path()})
}
