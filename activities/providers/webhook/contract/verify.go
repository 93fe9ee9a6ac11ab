package contract

import (
	"crypto/hmac"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// freshness is how far a request's timestamp may be from now.
const freshness = 5 * time.Minute

// Verify checks the headers of a request that a server received with the given body.
func Verify(req *http.Request, body []byte, secret string) error {
	timestamp := req.Header.Get(HeaderTimestamp)
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	rawPath, _, _ := strings.Cut(req.RequestURI, "?")
	switch {
	case req.Header.Get(HeaderContract) != strconv.Itoa(Version):
		return errors.New("the header " + HeaderContract + " must be 1")
	case err != nil || time.Since(time.Unix(seconds, 0)).Abs() > freshness:
		return errors.New("the timestamp is not within five minutes of the runner's clock")
	case !hmac.Equal([]byte(req.Header.Get(HeaderSignature)), []byte(Signature(secret, timestamp, req.Method, rawPath, body))):
		return errors.New("the signature is wrong; check the secret, and that no proxy rewrites the path")
	}
	return nil
}
