package runner

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"bdx/activities/providers"
	"bdx/activities/providers/webhook/contract"
	"bdx/models"
	"bdx/models/store"
)

// caller is whoever holds the secret.
var caller = models.Caller{Name: "the runner's caller", Role: models.RoleAdmin}

// launch answers once the mission is on disk; Run does the rest.
func (r *Runner) launch(req *http.Request, body []byte) (any, error) {
	var in contract.Launch
	if err := decode(body, &in); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkPrompt(in.Version, in.Prompt), models.CheckText("name", in.Name, 0, 100)); err != nil {
		return nil, err
	}
	text := r.Missions.Scrubber.Redact(in.Prompt)
	brief, err := readBrief(text)
	if err != nil {
		return nil, err
	}
	return r.accept(req, func(tx *store.Tx) (models.Receipt, error) {
		project, err := brief.project(tx.Reader)
		if err != nil {
			return models.Receipt{}, err
		}
		m := models.NewMission(caller, project.ID, r.Provider, brief.request)
		// Under the caller's id, the mission has the ledger actor that the prompt
		// names, and a repeat is known even without a key.
		m.ID = cmp.Or(brief.requestID, m.ID)
		m.Run.MissionID, m.IdempotencyKey, m.Run.Text = m.ID, m.ID, text
		switch first, err := tx.Run(m.ID, 1); {
		case models.CodeOf(err) == models.NotFound:
			return models.Receipt{MissionID: m.ID, RunNumber: 1}, tx.CreateMission(m)
		case err == nil && first.Text != text:
			return models.Receipt{}, models.Errorf(models.Conflict, "request %s was already launched, with another prompt", m.ID)
		default:
			return models.Receipt{MissionID: m.ID, RunNumber: 1}, err
		}
	})
}

func (r *Runner) followUp(req *http.Request, body []byte) (any, error) {
	var in contract.FollowUp
	if err := decode(body, &in); err != nil {
		return nil, err
	}
	if err := checkPrompt(in.Version, in.Prompt); err != nil {
		return nil, err
	}
	text := r.Missions.Scrubber.Redact(in.Prompt)
	return r.accept(req, func(tx *store.Tx) (receipt models.Receipt, err error) {
		_, err = tx.UpdateMission(req.PathValue("agent"), func(_ *store.Tx, m *models.Mission) error {
			if p, ok := r.Missions.Providers.Get(m.Provider); !ok || !providers.Describe(p).Capabilities.FollowUp {
				return errNoFollowUp
			}
			receipt = models.Receipt{MissionID: m.ID, RunNumber: m.RunNumber + 1, EventSeq: m.EventSeq}
			return m.FollowUp(caller, text, "")
		})
		return receipt, err
	})
}

// accept has queue add a run, unless the request's key is already spent.
func (r *Runner) accept(req *http.Request, queue func(*store.Tx) (models.Receipt, error)) (any, error) {
	receipt, err := r.spend(req, cmp.Or(req.Header.Get(contract.HeaderKey), models.NewID("unkeyed")), queue)
	if err == nil && receipt.MissionID == "" {
		err = models.Errorf(models.Conflict, "the key is fenced: its sender was told that it started nothing")
	}
	return started(receipt.MissionID, receipt.RunNumber), err
}

// adopt says what a key started. If that is nothing, it makes sure that a
// request still on its way starts nothing either.
func (r *Runner) adopt(req *http.Request, _ []byte) (any, error) {
	receipt, err := r.spend(req, req.PathValue("key"), func(*store.Tx) (models.Receipt, error) { return models.Receipt{}, nil })
	if receipt.MissionID == "" {
		return contract.Adoption{Fenced: true}, err
	}
	return contract.Adoption{Started: started(receipt.MissionID, receipt.RunNumber)}, err
}

// spend returns a key's receipt. If it has none, the one that act returns is
// committed together with whatever act wrote.
func (r *Runner) spend(req *http.Request, key string, act func(*store.Tx) (models.Receipt, error)) (receipt models.Receipt, err error) {
	if !contract.ValidID(key) {
		return receipt, models.Errorf(models.BadRequest, "a key is 1 to 128 letters, digits or . _ : -")
	}
	err = r.Missions.Store.Write(req.Context(), func(tx *store.Tx) (err error) {
		if receipt, err = tx.Receipt(key); models.CodeOf(err) != models.NotFound {
			return err
		}
		if receipt, err = act(tx); err != nil {
			return err
		}
		receipt.RequestKey = key
		return tx.AddReceipt(receipt)
	})
	return receipt, err
}

func (r *Runner) cancel(req *http.Request, _ []byte) (any, error) {
	_, err := r.Missions.Store.UpdateMission(req.Context(), req.PathValue("agent"), func(tx *store.Tx, m *models.Mission) error {
		run, err := tx.Run(m.ID, runNumber(req))
		if err == nil && run.Number == m.RunNumber {
			m.RequestCancel(caller.Name)
		}
		return err
	})
	return struct{}{}, err
}

func started(missionID string, run int) contract.Started {
	return contract.Started{AgentID: missionID, RunID: contract.Text(strconv.Itoa(run))}
}

// runNumber returns the number of the run that the path names; no run has 0.
func runNumber(req *http.Request) int {
	number, _ := strconv.ParseUint(req.PathValue("run"), 10, 31)
	return int(number)
}

// decode ignores unknown fields, which a later caller may add.
func decode(body []byte, v any) error {
	if err := json.Unmarshal(body, v); err != nil {
		return models.Errorf(models.BadRequest, "the body is not the JSON of contract version 1: %v", err)
	}
	return nil
}

func checkPrompt(version int, prompt string) error {
	switch {
	case version != contract.Version:
		return models.Errorf(models.BadRequest, "version must be 1")
	case strings.TrimSpace(prompt) == "" || strings.ContainsRune(prompt, 0):
		return models.Errorf(models.BadRequest, "prompt must be text, and not empty")
	}
	return nil
}
