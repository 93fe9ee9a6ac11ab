package config

// CFAccess configures Cloudflare Access; an empty Issuer means none.
type CFAccess struct {
	Issuer   string `key:"issuer" as:"url"`
	Audience string `key:"audience"`
	// AllowedServiceTokenIDs are the Client IDs that may read the API.
	AllowedServiceTokenIDs []string `key:"allowed_service_token_ids"`
}
