package inbound

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"time"

	"bdx/models"
)

// window is how far a signed timestamp may be from this machine's clock.
const window = 5 * time.Minute

// ErrSignature refuses a request that its sender did not sign.
var ErrSignature = models.Errorf(models.Unauthorized, "the signature is missing or wrong")

// Hook is one POST route of the listener.
type Hook struct {
	Path string
	// Secret returns what the sender's signature is checked with. While it is
	// "", the route answers 503.
	Secret func() string
	// Open checks the signature on the raw body and only then parses it. It has
	// no effect. An Unauthorized error answers 401, and a BadRequest 400.
	Open func(header http.Header, body []byte, secret string) (Delivery, error)
}

// Delivery is a request that is known to come from its sender.
type Delivery struct {
	// ID is what Handle gives to command.Service.Once, or "" if it has no effect.
	ID string
	// From names who caused it, such as a chat user. Each has an allowance of
	// their own, as they all come from their service's address or a tunnel's.
	From string
	// Handle acts, and returns what to answer as JSON; nil is an empty 200.
	Handle func(context.Context) (any, error)
}

// Fixed returns a delivery that only answers, such as a sender's ping.
func Fixed(answer any) Delivery {
	return Delivery{Handle: func(context.Context) (any, error) { return answer, nil }}
}

// CheckHMAC refuses a signature that is not prefix followed by the hex
// HMAC-SHA256 of signed. It compares in constant time.
func CheckHMAC(signature, prefix, secret string, signed []byte) error {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(signed)
	if secret == "" || !hmac.Equal([]byte(signature), []byte(prefix+hex.EncodeToString(mac.Sum(nil)))) {
		return ErrSignature
	}
	return nil
}

// CheckTime refuses a timestamp, in Unix seconds, that is not within five
// minutes of now.
func CheckTime(timestamp string) error {
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > window {
		return models.Errorf(models.Unauthorized, "the timestamp is more than %.0f minutes from bdx's clock", window.Minutes())
	}
	return nil
}
