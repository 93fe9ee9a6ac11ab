package models

import "cmp"

const (
	// OpTask is the operation of a mission that code.devin.run made. It has a
	// task and a repository but no issue, and cannot be dispatched otherwise.
	OpTask Operation = "task"
	// TaskKeyPrefix and its call's id are such a mission's idempotency key. No
	// caller can choose one like it.
	TaskKeyPrefix = "call/"
	// NoProject stands in for the project of a task whose page has none. It is
	// no valid project id.
	NoProject = "_"
)

// NewTaskMission returns the mission of a planned call of code.devin.run.
func NewTaskMission(c *Call) *Mission {
	req := Request{Operation: OpTask, IdempotencyKey: TaskKeyPrefix + c.ID, Notes: ArgsOf[RunArgs](c).Task}
	m := NewMission(Caller{Name: c.Owner, Role: RoleAdmin}, cmp.Or(c.Plan.ProjectID, NoProject), DevinProvider, req)
	m.Title, m.Repository = c.Topic(), &Repository{URL: c.Plan.Remote.Repo, Ref: c.Plan.Remote.Ref, AutoCreatePR: true}
	return m
}
