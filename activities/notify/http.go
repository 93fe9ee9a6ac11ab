package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"
)

const (
	sendTimeout = 15 * time.Second
	maxAnswer   = 64 << 10
	// maxRetryAfter keeps one mistaken answer from silencing a channel for good.
	maxRetryAfter = time.Hour
)

var errBadURL = &Error{Reason: "the channel's URL is not valid", Permanent: true}

var client = &http.Client{
	Timeout:       sendTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// post sends payload as JSON, with the headers that sign adds, and returns the
// start of the answer. A status other than 2xx is an *Error.
func post(ctx context.Context, url string, payload any, sign func(h http.Header, body []byte)) ([]byte, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, errBadURL
	}
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	req.Header.Set("User-Agent", "bdx")
	if sign != nil {
		sign(req.Header, body)
	}
	res, err := client.Do(req)
	if err != nil {
		return nil, unreachable(err)
	}
	defer res.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(res.Body, maxAnswer)) // the status has been given
	if res.StatusCode/100 != 2 {
		return answer, refusal(res)
	}
	return answer, nil
}

// unreachable names the kind of failure alone, since err quotes the secret URL.
func unreachable(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the receiver's host name could not be looked up")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the receiver's certificate could not be verified")
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return fmt.Errorf("the receiver did not answer within %v", sendTimeout)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("the receiver could not be reached: %w", errno)
	}
	return errors.New("the connection to the receiver broke before an answer came")
}

func refusal(res *http.Response) *Error {
	status := res.StatusCode
	e := &Error{
		Reason:    fmt.Sprintf("the receiver answered %d %s", status, http.StatusText(status)),
		Permanent: status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests,
	}
	if status/100 == 3 {
		e.Reason += ", and redirects are not followed"
	}
	after := res.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil {
		e.askedToWait(seconds)
	} else if at, err := http.ParseTime(after); err == nil {
		e.askedToWait(time.Until(at).Seconds())
	}
	return e
}

func (e *Error) askedToWait(seconds float64) {
	if seconds > e.RetryAfter.Seconds() {
		e.RetryAfter = time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
}
