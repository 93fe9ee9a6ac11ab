package store

import (
	"bdx/models"
)

// Armed reports whether dispatch is armed, as it is until someone disarms it.
func (r Reader) Armed() (bool, error) {
	var armed bool
	err := r.db.Raw("SELECT armed FROM switches").Scan(&armed).Error
	return armed, err
}

// SetArmed arms or disarms dispatch.
func (tx *Tx) SetArmed(armed bool) error {
	tx.Notify(TopicPolicy, TopicAdmission)
	return tx.db.Exec("UPDATE switches SET armed = ?", armed).Error
}

// Policy returns a project's policy, or the default if it has none.
func (r Reader) Policy(projectID string) (models.Policy, error) {
	found, err := find[models.Policy](r.db.Where("project_id = ?", projectID))
	if err != nil || len(found) == 0 {
		return models.DefaultPolicy(projectID), err
	}
	return found[0], nil
}

// SavePolicy stores a project's policy.
func (tx *Tx) SavePolicy(p models.Policy) error {
	tx.Notify(TopicPolicy, TopicAdmission)
	return tx.upsert(&p)
}

// CheckPolicy returns Forbidden if dispatch is disarmed or the project does
// not take the request.
func (r Reader) CheckPolicy(projectID string, req models.Request) error {
	armed, err := r.Armed()
	if err != nil {
		return err
	}
	if !armed {
		return models.Errorf(models.Forbidden, "dispatch is disarmed")
	}
	policy, err := r.Policy(projectID)
	if err != nil {
		return err
	}
	return policy.Permit(req)
}
