package codehost

import (
	"crypto/subtle"
	"net/http"
	"slices"
	"strconv"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"bdx/models"
	"bdx/server/inbound"
)

// verifyGitLab lets the secret choose the scheme, so that a sender cannot: a
// signing token starts with whsec_, and any other is sent as it is.
func verifyGitLab(header http.Header, body []byte, secret string) error {
	if strings.HasPrefix(secret, "whsec_") {
		if err := checkStandardSignature(header, body, secret); err != nil {
			return err
		}
		return inbound.CheckTime(header.Get("Webhook-Timestamp"))
	}
	if secret == "" || subtle.ConstantTimeCompare([]byte(header.Get("X-Gitlab-Token")), []byte(secret)) != 1 {
		return inbound.ErrSignature
	}
	return nil
}

func checkStandardSignature(header http.Header, body []byte, secret string) error {
	hook, err := standardwebhooks.NewWebhook(secret)
	if err != nil || secret == "whsec_" {
		return models.Errorf(models.Unavailable, "gitlab.webhook_secret starts with whsec_, but is no signing token")
	}
	if hook.VerifyIgnoringTimestamp(body, header) != nil {
		return inbound.ErrSignature
	}
	return nil
}

type mergeRequest struct {
	IID    int
	Action string
	Source int64 `json:"source_project_id"`
	Target int64 `json:"target_project_id"`
}

var gitLabStates = map[string]models.PRState{"merge": models.PRMerged, "close": models.PRClosed, "reopen": models.PROpen}

func parseGitLab(header http.Header, body []byte) ([]models.PullRequestEvent, error) {
	name := header.Get("X-Gitlab-Event")
	if !slices.Contains([]string{"Merge Request Hook", "Note Hook", "Pipeline Hook"}, name) {
		return nil, nil
	}
	var payload struct {
		Project struct {
			Path string `json:"path_with_namespace"`
		}
		Subject mergeRequest `json:"object_attributes"`
		Related mergeRequest `json:"merge_request"`
	}
	if err := decode(body, &payload); err != nil {
		return nil, err
	}
	m, state := payload.Related, models.PRState("")
	if name == "Merge Request Hook" {
		m, state = payload.Subject, gitLabStates[payload.Subject.Action]
	}
	if m.IID == 0 || m.Source != m.Target {
		return nil, nil
	}
	return []models.PullRequestEvent{{Repo: payload.Project.Path, RepoID: strconv.FormatInt(m.Target, 10), Number: m.IID, State: state}}, nil
}
