package config

// Devin configures the hosted Devin provider, which judges URL as the webhook
// provider does its own.
type Devin struct {
	URL    string `key:"url" default:"https://api.devin.ai"`
	OrgID  string `key:"org_id"`
	APIKey Secret `key:"api_key"`
	// MaxACU caps what one session may consume, unless it is 0.
	MaxACU            int `key:"max_acu" min:"0"`
	RequestsPerSecond int `key:"requests_per_second" default:"4" min:"2"`
}

// Runner configures `bdx runner`.
type Runner struct {
	Listen string `key:"listen" as:"address" default:"127.0.0.1:8421"`
	// BasePath is the path of the URL that callers are given, such as /bdx.
	BasePath string `key:"base_path"`
	Secret   Secret `key:"secret"`
}
