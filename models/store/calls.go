package store

import (
	"reflect"

	"bdx/models"
)

// TopicCalls fires when a tool call is made or changes.
const TopicCalls Topic = "calls"

// TopicTaskMissions fires when the record of a call's mission changes.
const TopicTaskMissions Topic = "task-missions"

// Call returns a tool call, or NotFound.
func (r Reader) Call(id string) (*models.Call, error) {
	c, err := take[models.Call](r.db.Where("id = ?", id), "no tool call has the id %.40q", id)
	return &c, err
}

// CallMachine returns the machine that carries a call out.
func (r Reader) CallMachine(id string) (string, error) {
	c, err := r.Call(id)
	return c.Machine, err
}

// CallByKey returns the call that an idempotency key made, or nil.
func (r Reader) CallByKey(key string) (*models.Call, error) {
	return first[models.Call](r.db.Where("idempotency_key = ?", key))
}

// CallTree returns a call with its approval, and its children with theirs.
func (r Reader) CallTree(id string) (models.Call, error) {
	c, err := r.Call(id)
	if err == nil {
		err = r.growTree(c)
	}
	return *c, err
}

func (r Reader) growTree(c *models.Call) (err error) {
	if c.Tool != models.ToolCodingTask {
		c.Approval, err = r.ApprovalFor(c.ID)
		return err
	}
	c.Children, err = find[models.Call](r.db.Where("parent_id = ?", c.ID).Order("created_at"))
	for i := 0; err == nil && i < len(c.Children); i++ {
		err = r.growTree(&c.Children[i])
	}
	return err
}

// CallTrees returns a stretch of the run trees, newest first, of one page or
// of all if pageID is "", and how many there are.
func (r Reader) CallTrees(pageID string, w models.Window) ([]models.Call, int, error) {
	query := r.db.Where("parent_id = ''")
	if pageID != "" {
		query = query.Where("page_id = ?", pageID)
	}
	calls, total, err := window[models.Call](query, "created_at DESC", w)
	for i := 0; err == nil && i < len(calls); i++ {
		err = r.growTree(&calls[i])
	}
	return calls, total, err
}

// LiveCalls returns the calls that have not ended, oldest first.
func (r Reader) LiveCalls() ([]models.Call, error) {
	return find[models.Call](r.db.Where("ended_at IS NULL").Order("created_at"))
}

// CreateCall stores a new call.
func (tx *Tx) CreateCall(c *models.Call) (err error) {
	if c.Machine, err = tx.placeCall(c); err != nil {
		return err
	}
	tx.Notify(TopicCalls)
	return tx.db.Create(c).Error
}

// UpdateCall lets change alter a call, unless that has ended, and returns the
// call as it then stands. What change writes besides is committed with it.
func (tx *Tx) UpdateCall(id string, change func(*models.Call) error) (*models.Call, error) {
	c, err := tx.Call(id)
	if err != nil || c.Status.Final() {
		return c, err
	}
	before := *c
	if err := change(c); err != nil || reflect.DeepEqual(&before, c) {
		return c, err
	}
	tx.Notify(TopicCalls)
	if err := tx.noticeCall(c); err != nil {
		return c, err
	}
	return c, tx.db.Save(c).Error
}

// CheckToolPolicy returns Forbidden for a tool that files an issue or starts an
// agent, while dispatch is disarmed or the project does not take File or Tackle.
func (r Reader) CheckToolPolicy(tool models.ToolName, projectID string) error {
	switch tool {
	case models.ToolTaskCreate:
		return r.CheckPolicy(projectID, models.Request{Operation: models.OpFile})
	case models.ToolClaudePrefill, models.ToolClaudeRun, models.ToolDevinRun:
		return r.CheckPolicy(projectID, models.Request{Operation: models.OpTackle})
	}
	return nil
}
