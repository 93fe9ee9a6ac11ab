package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
)

func sendWebhook(ctx context.Context, to Target, batch []Message) error {
	m := batch[0]
	_, err := post(ctx, to.URL, m, func(h http.Header, body []byte) {
		h.Set("X-Bdx-Event", string(m.Kind))
		h.Set("X-Bdx-Event-Id", m.ID)
		if to.Secret != "" {
			mac := hmac.New(sha256.New, []byte(to.Secret))
			mac.Write(body)
			h.Set("X-Bdx-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
		}
	})
	return err
}
