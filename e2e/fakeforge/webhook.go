package fakeforge

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

// Sign returns the headers with which a host delivers an event.
func Sign(flavor Flavor, secret, event string, body []byte) http.Header {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	signature, header := fmt.Sprintf("sha256=%x", mac.Sum(nil)), http.Header{"Content-Type": {"application/json"}}
	names := map[Flavor][3]string{
		GitHub:     {"X-GitHub-Event", "X-GitHub-Delivery", "X-Hub-Signature-256"},
		GitLab:     {"X-Gitlab-Event", "Idempotency-Key", "X-Gitlab-Token"},
		Cloud:      {"X-Event-Key", "X-Request-UUID", "X-Hub-Signature"},
		DataCenter: {"X-Event-Key", "X-Request-Id", "X-Hub-Signature"},
	}[flavor]
	if flavor == GitLab {
		signature = secret
	}
	for i, value := range []string{event, rand.Text(), signature} {
		header.Set(names[i], value)
	}
	return header
}

// Announce tells the inbound listener at a URL how a pull request stands, in a
// new delivery that must be accepted.
func (f *Forge) Announce(inboundURL string, number int) {
	event, payload := f.event(&f.Pulls()[number-1])
	body, err := json.Marshal(payload)
	require.NoError(f.t, err)
	req, err := http.NewRequest(http.MethodPost, inboundURL+"/echo/"+f.Flavor.Kind()+"/webhook", bytes.NewReader(body))
	require.NoError(f.t, err)
	req.Header, req.Close = Sign(f.Flavor, f.Secret, event, body), true
	resp, err := http.DefaultClient.Do(req)
	require.NoError(f.t, err)
	defer resp.Body.Close()
	require.Equal(f.t, http.StatusOK, resp.StatusCode)
}

func (f *Forge) event(p *Pull) (name string, payload object) {
	word := func(open, merged, closed string) string {
		return map[models.PRState]string{models.PROpen: open, models.PRMerged: merged, models.PRClosed: closed}[p.State]
	}
	switch f.Flavor {
	case GitHub:
		return "pull_request", object{
			"action": word("edited", "closed", "closed"), "pull_request": f.gitHubPull(p), "repository": object{"id": repoID, "full_name": Repo},
		}
	case GitLab:
		attributes := f.mergeRequest(p)
		attributes["action"] = word("update", "merge", "close")
		return "Merge Request Hook", object{"object_attributes": attributes, "project": object{"id": repoID, "path_with_namespace": Repo}}
	case Cloud:
		return "pullrequest:" + word("comment_created", "fulfilled", "rejected"), object{"pullrequest": f.cloudPull(p)}
	}
	return "pr:" + word("comment:added", "merged", "declined"), object{"pullRequest": f.dataCenterPull(p)}
}
