package command

import (
	"bytes"
	"cmp"
	"context"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const (
	defaultCalls = 25
	// maxLiveCalls bounds the calls that wait or run, and so the approvals they ask for.
	maxLiveCalls = 200
)

// Tools returns every tool, with the reason if it is not set up.
func (s *Service) Tools(_ context.Context, by models.Caller) (list api.Tools, err error) {
	if err := by.Require(models.RoleReader); err != nil {
		return list, err
	}
	for _, tool := range models.Tools {
		offer := api.Tool{Tool: tool, Arguments: tool.Arguments()}
		offer.Gate = tool.GateUnder(s.Config.Tools.Relax)
		if err := s.checkSetUp(tool.Name); err != nil {
			offer.Unavailable = err.Error()
		}
		list.Tools = append(list.Tools, offer)
	}
	return list, nil
}

// CallTool accepts a call, which is durable by then and usually still queued.
// A replay returns the earlier call, with created false.
func (s *Service) CallTool(ctx context.Context, by models.Caller, req api.CallRequest) (_ models.Call, created bool, err error) {
	key := cmp.Or(req.IdempotencyKey, models.NewID("key"))
	tool, err := models.FindTool(req.Tool)
	if err := cmp.Or(by.Require(models.RoleAdmin), err, models.CheckKey(key)); err != nil {
		return models.Call{}, false, err
	}
	args, err := tool.Parse(req.Input)
	if err != nil {
		return models.Call{}, false, err
	}
	c := models.NewCall(by.Name, tool, args, key)
	c.Gate = tool.GateUnder(s.Config.Tools.Relax)
	// Redacting would run something other than what was asked for.
	if s.Scrubber.Finds(key + string(c.Input)) {
		return models.Call{}, false, models.Errorf(models.BadRequest, "the call holds one of bdx's secrets; take it out")
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		earlier, err := tx.CallByKey(key)
		switch {
		case err != nil:
			return err
		case earlier == nil:
			created = true
			return s.acceptCall(tx, by, c, args)
		case earlier.Tool != c.Tool || !bytes.Equal(earlier.Input, c.Input):
			return models.Errorf(models.Conflict, "idempotency_key was already used for a different call")
		}
		*c, err = tx.CallTree(earlier.ID)
		return err
	})
	return *c, created, err
}

func (s *Service) acceptCall(tx *store.Tx, by models.Caller, c *models.Call, args models.ToolArgs) error {
	// A coding task is refused now if any of its steps would be.
	steps := []models.ToolName{c.Tool}
	if task, ok := args.(*models.CodingTaskArgs); ok {
		steps = []models.ToolName{models.ToolTaskCreate, task.Agent()}
	}
	if target := args.Place(); target != nil {
		page, err := tx.Page(target.Page)
		for _, step := range steps {
			err = cmp.Or(err, s.checkSetUp(step), page.Suits(step), s.checkHost(step, page.Metadata.FS.Host), tx.CheckToolPolicy(step, page.ProjectID))
		}
		if err != nil {
			return err
		}
		c.PageID = page.ID
	}
	live, err := tx.LiveCalls()
	if len(live) >= maxLiveCalls {
		err = models.Errorf(models.RateLimited, "%d tool calls are waiting or running, which is the limit", maxLiveCalls)
	}
	if err != nil {
		return err
	}
	return cmp.Or(tx.CreateCall(c), s.audit(tx, by, "tool.call", c.ID, string(c.Tool)))
}

func (s *Service) checkSetUp(tool models.ToolName) error {
	switch tool {
	case models.ToolClaudePrefill, models.ToolClaudeRun:
		if !s.Config.OSExec {
			return models.Errorf(models.Forbidden, "%s opens a terminal with no sandbox; set BDX_OS_EXEC=1 to allow that", tool)
		}
	case models.ToolDevinRun:
		_, err := s.provider(models.DevinProvider)
		return err
	}
	return nil
}

// checkHost spares an admin the approval of a call that its host would not take.
func (s *Service) checkHost(tool models.ToolName, name string) error {
	if name == "" || tool == models.ToolDevinRun || tool == models.ToolResultFile {
		return nil
	}
	for _, host := range s.TerminalAccess.Hosts() {
		if host.Name == name {
			return host.Takes(tool == models.ToolClaudeRun)
		}
	}
	return models.HostAbsent(name)
}

// Call returns a call as a run tree.
func (s *Service) Call(ctx context.Context, by models.Caller, id string) (models.Call, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return models.Call{}, err
	}
	return s.Store.Read(ctx).CallTree(id)
}

// AwaitCall is Call once the call has ended or waits for a person. If ctx ends
// first, it returns the call as it last stood.
func (s *Service) AwaitCall(ctx context.Context, by models.Caller, id string) (models.Call, error) {
	changed, stop := s.Store.Subscribe(store.TopicCalls)
	defer stop()
	for {
		c, err := s.Call(context.WithoutCancel(ctx), by, id)
		if err != nil || c.AtRest() {
			return c, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return c, nil
		}
	}
}

// Calls returns a stretch of the run trees, newest first.
func (s *Service) Calls(ctx context.Context, by models.Caller, q api.CallQuery) (list api.Calls, err error) {
	w, err := pageWindow(api.Page{Limit: q.Limit, Offset: q.Offset}, defaultCalls)
	var page models.Page
	if err = cmp.Or(by.Require(models.RoleAdmin), err); err == nil && q.Page != "" {
		page, err = s.Store.Read(ctx).Page(q.Page)
	}
	if err == nil {
		list.Offset = w.Offset
		list.Calls, list.Total, err = s.Store.Read(ctx).CallTrees(page.ID, w)
	}
	return list, err
}

// CancelCall asks for a call, and the step it is at, to be stopped.
func (s *Service) CancelCall(ctx context.Context, by models.Caller, id string) (tree models.Call, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) (err error) {
		if tree, err = tx.CallTree(id); err != nil || tree.Status.Final() || tree.CancelledBy != "" {
			return err
		}
		for _, id := range []string{id, tree.Current().ID} {
			if _, err := tx.UpdateCall(id, func(c *models.Call) error { c.CancelledBy = by.Name; return nil }); err != nil {
				return err
			}
		}
		tree, err = tx.CallTree(id)
		return cmp.Or(err, stopAgent(tx, tree.Current(), by), s.audit(tx, by, "tool.cancel", id, string(tree.Tool)))
	})
	return tree, err
}

// stopAgent asks for a call's terminal or mission to end. The call then follows.
func stopAgent(tx *store.Tx, c models.Call, by models.Caller) (err error) {
	switch {
	case c.Status.Final():
	case c.Result.TerminalID != "":
		err = tx.KillTerminal(c.Result.TerminalID, by.Name)
	case c.Result.MissionID != "":
		_, err = tx.UpdateMission(c.Result.MissionID, func(_ *store.Tx, m *models.Mission) error { m.RequestCancel(by.Name); return nil })
	}
	return err
}
