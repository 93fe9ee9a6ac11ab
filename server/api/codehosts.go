package api

// CodeHost is where pull requests of one kind go, and which secrets it has.
type CodeHost struct {
	Label         string      `json:"label"`
	URL           string      `json:"url"`
	Token         SecretState `json:"token"`
	WebhookSecret SecretState `json:"webhook_secret"`
}
