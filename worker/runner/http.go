package runner

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"bdx/activities/providers"
	"bdx/activities/providers/webhook/contract"
	"bdx/models"
)

// maxBody bounds a request's body, in bytes.
const maxBody = 1 << 20

// errNoFollowUp is answered as the contract declines an optional request.
var errNoFollowUp = errors.New("this runner's agent takes no follow-up")

// An action answers a request whose signature has been checked.
type action func(req *http.Request, body []byte) (any, error)

// Handler returns the runner's HTTP face.
func (r *Runner) Handler() http.Handler {
	const run = "/agents/{agent}/runs/{run}"
	mux := http.NewServeMux()
	mux.Handle("POST /agents", r.signed(r.launch))
	mux.Handle("GET /agents/{agent}/latest-run", r.signed(r.latestRun))
	mux.Handle("POST /agents/{agent}/runs", r.signed(r.followUp))
	mux.Handle("GET "+run, r.signed(r.status))
	mux.Handle("POST "+run+"/cancel", r.signed(r.cancel))

	mux.Handle("POST /keys/{key}/adopt", r.signed(r.adopt))
	mux.Handle("GET "+run+"/report", r.signed(r.richStatus))
	mux.Handle("GET "+run+"/events/{cursor}", r.signed(r.events))

	root := http.NewServeMux()
	root.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	root.Handle("/", http.StripPrefix(strings.TrimSuffix("/"+strings.Trim(r.BasePath, "/"), "/"), mux))
	return root
}

func (r *Runner) signed(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set(contract.HeaderExtensions, contract.ExtensionsVersion)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		var reply any
		body, err := readBody(w, req)
		if err == nil {
			if err = contract.Verify(req, body, r.Secret); err != nil {
				err = models.Errorf(models.Unauthorized, "%v", err)
			}
		}
		if err == nil {
			reply, err = act(req, body)
		}
		if err != nil {
			reply = r.refuse(w, req, err)
		}
		_ = json.NewEncoder(w).Encode(reply) // the caller may have gone
	}
}

// readBody bounds the size and time that a caller gets before it is known.
func readBody(w http.ResponseWriter, req *http.Request) ([]byte, error) {
	conn := http.NewResponseController(w)
	_ = conn.SetReadDeadline(time.Now().Add(providers.RequestTimeout)) // if it is closed, so is the body
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		err = models.Errorf(models.BadRequest, "the body did not arrive whole")
	}
	return body, err
}

var statuses = map[models.Code]int{
	models.BadRequest:   http.StatusBadRequest,
	models.Unauthorized: http.StatusUnauthorized,
	models.NotFound:     http.StatusNotFound,
	models.Conflict:     http.StatusConflict,
}

type errorBody struct {
	Error models.Error `json:"error"`
}

// refuse writes the head of an error's answer, and returns its body.
func (r *Runner) refuse(w http.ResponseWriter, req *http.Request, err error) errorBody {
	refusal := models.Error{Code: models.CodeOf(err), Message: r.Missions.Scrubber.Redact(err.Error())}
	status, known := statuses[refusal.Code]
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		status, refusal = http.StatusRequestEntityTooLarge, models.Error{Code: models.BadRequest, Message: "the body is larger than 1 MiB"}
	case errors.Is(err, errNoFollowUp):
		status = http.StatusNotImplemented
	case !known:
		r.logFailure(req.Context(), req.PathValue("agent"), err)
		status, refusal.Message = http.StatusServiceUnavailable, "the runner failed; see its log"
	}
	w.Header().Set(contract.HeaderReason, url.PathEscape(refusal.Message))
	w.WriteHeader(status)
	return errorBody{refusal}
}
