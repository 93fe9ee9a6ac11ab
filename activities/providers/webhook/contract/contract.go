// Package contract is the wire format of runner contract version 1.
package contract

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// Version is the contract's version.
	Version = 1
	// MinSecret is the least length of the shared secret.
	MinSecret = 32
)

// The headers of every request.
const (
	HeaderContract  = "X-Beadsmith-Contract"
	HeaderTimestamp = "X-Beadsmith-Timestamp"
	HeaderSignature = "X-Beadsmith-Signature"
)

// Launch is the body of POST /agents.
type Launch struct {
	Version      int         `json:"version"`
	Name         string      `json:"name"`
	Prompt       string      `json:"prompt"`
	AutoCreatePR bool        `json:"auto_create_pr"`
	Repository   *Repository `json:"repository,omitempty"`
}

// Repository is what the runner checks out.
type Repository struct {
	URL         string `json:"url"`
	StartingRef string `json:"starting_ref"`
}

// FollowUp is the body of POST /agents/{id}/runs.
type FollowUp struct {
	Version int    `json:"version"`
	Prompt  string `json:"prompt"`
}

// Started answers a launch, a follow-up, and a request for the latest run.
type Started struct {
	AgentID  string `json:"agent_id,omitempty"`
	RunID    Text   `json:"run_id,omitempty"`
	AgentURL Text   `json:"agent_url,omitempty"`
}

// Run answers GET /agents/{id}/runs/{run}.
type Run struct {
	Status     string `json:"status"`
	Summary    Text   `json:"summary,omitempty"`
	DurationMS Count  `json:"duration_ms,omitzero"`
	PRURL      Text   `json:"pr_url,omitempty"`
	IssueID    Text   `json:"issue_id,omitempty"`
	Error      Text   `json:"error,omitempty"`
}

// Text is an optional string. A value of another type is dropped, so that a
// runner's slip in one field does not hide how its run ended.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(raw []byte) error {
	_ = json.Unmarshal(raw, (*string)(t))
	return nil
}

// Count is an optional integer, as forgiving as Text.
type Count struct{ Value *int64 }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Count) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, &c.Value) != nil {
		c.Value = nil
	}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (c Count) MarshalJSON() ([]byte, error) { return json.Marshal(c.Value) }

var idPattern = regexp.MustCompile(`^[A-Za-z0-9._:-]{1,128}$`)

// ValidID reports whether id may name an agent or a run. The dot segments fit
// the contract's pattern, but would climb out of a URL's path.
func ValidID(id string) bool { return idPattern.MatchString(id) && id != "." && id != ".." }

// Path joins segments into a path, encoding the colon as the contract does.
func Path(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.QueryEscape(segment))
	}
	return path.String()
}

// Sign adds the contract's headers to a request with the given body.
func Sign(req *http.Request, body []byte, secret string) {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	req.Header.Set(HeaderContract, strconv.Itoa(Version))
	req.Header.Set(HeaderTimestamp, timestamp)
	req.Header.Set(HeaderSignature, Signature(secret, timestamp, req.Method, req.URL.EscapedPath(), body))
}

// Signature computes the signature header. The path is the raw one, with the
// base URL's prefix.
func Signature(secret, timestamp, method, path string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(fmt.Appendf(nil, "%s.%s %s\n", timestamp, method, path))
	mac.Write(body)
	return "v1=" + hex.EncodeToString(mac.Sum(nil))
}
