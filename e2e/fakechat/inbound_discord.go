package fakechat

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// DiscordAppToken is the bot token of every DiscordApp.
const DiscordAppToken = "discord-bot-token-for-tests"

var discordSigningKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

// DiscordPublicKey is the public key of every DiscordApp.
var DiscordPublicKey = hex.EncodeToString(discordSigningKey.Public().(ed25519.PublicKey))

// DiscordApp is Discord as an application's commands and buttons meet it.
type DiscordApp struct {
	*appServer
	command  *slashDefinition
	deferred map[string]bool // by interaction
	gateway  gatewaySession
}

type slashDefinition struct {
	Type        int               `json:"type"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Required    bool              `json:"required"`
	Options     []slashDefinition `json:"options"`
}

// NewDiscordApp starts a Discord that posts to the listener at inbound or, if
// that is "", uses the gateway.
func NewDiscordApp(inbound string) *DiscordApp {
	d := &DiscordApp{appServer: newAppServer(inbound), deferred: map[string]bool{}}
	d.route("GET /api/applications/@me", true, func(*http.Request, []byte) (string, error) { return `{"id":"42"}`, nil })
	d.route("GET /api/gateway/bot", true, func(*http.Request, []byte) (string, error) {
		return fmt.Sprintf(`{"url":%q,"session_start_limit":{"total":1000,"remaining":999,"reset_after":1000}}`, d.socketURL()), nil
	})
	d.route("POST /api/applications/42/commands", true, d.register)
	d.route("POST /api/interactions/{id}/{token}/callback", false, func(r *http.Request, body []byte) (string, error) {
		d.box("callback " + r.PathValue("id")) <- string(body)
		return "", nil
	})
	d.route("PATCH /api/webhooks/42/{token}/messages/@original", false, d.edit)
	d.Mux.HandleFunc("GET /socket/", d.serveGateway)
	return d
}

var errNotDeferred = errors.New("unknown webhook")

func (d *DiscordApp) route(pattern string, needsToken bool, handle func(*http.Request, []byte) (string, error)) {
	d.Mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if needsToken && r.Header.Get("Authorization") != "Bot "+DiscordAppToken || !strings.HasPrefix(r.UserAgent(), "DiscordBot (") {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body) // a short one fails to parse
		switch answer, err := handle(r, body); {
		case errors.Is(err, errNotDeferred):
			w.WriteHeader(http.StatusNotFound)
		case !d.sound(err):
			w.WriteHeader(http.StatusBadRequest)
		default:
			fmt.Fprint(w, answer)
		}
	})
}

// Env implements App.
func (d *DiscordApp) Env() []string {
	env := []string{"BDX_DISCORD_API_URL=" + d.URL + "/api", "BDX_DISCORD_BOT_TOKEN=" + DiscordAppToken}
	if d.inbound != "" {
		env = append(env, "BDX_DISCORD_PUBLIC_KEY="+DiscordPublicKey)
	}
	return env
}

// Command implements App. It fills the options that bdx has registered with
// the words of line, in order.
func (d *DiscordApp) Command(user, line string) Event {
	name, rest, _ := strings.Cut(line, " ")
	var subcommands []slashDefinition
	i := -1
	d.sound(d.until("register the command "+name, func() bool {
		if d.command != nil {
			subcommands = d.command.Options
		}
		i = slices.IndexFunc(subcommands, func(sub slashDefinition) bool { return sub.Name == name })
		return i >= 0
	}))
	if i < 0 {
		return Event{}
	}
	var options []any
	for _, option := range subcommands[i].Options {
		value, after, _ := strings.Cut(rest, " ")
		if option.Name == "text" {
			value, after = rest, ""
		}
		if rest = after; value != "" { // Discord sends them in the order that they were filled in
			options = slices.Insert(options, 0, any(map[string]any{"type": 3, "name": option.Name, "value": value}))
		}
	}
	return discordEvent(user, 2, map[string]any{"name": "bdx", "options": []any{map[string]any{"type": 1, "name": name, "options": options}}})
}

// Click implements App.
func (d *DiscordApp) Click(user, value string) Event {
	return discordEvent(user, 3, map[string]any{"custom_id": value, "component_type": 2})
}

// discordEvent sends commands from a guild, and clicks from a direct message.
func discordEvent(user string, kind int, data any) Event {
	id, who := rand.Text(), map[string]string{"id": user, "username": "name of " + user}
	payload := map[string]any{"id": id, "application_id": "42", "token": id, "type": kind, "data": data}
	if kind == 2 {
		payload["member"] = map[string]any{"user": who}
	} else {
		payload["user"] = who
	}
	return Event{ID: id, payload: payload}
}

// Deliver implements App.
func (d *DiscordApp) Deliver(e Event) (string, error) {
	payload, err := json.Marshal(e.payload)
	if err != nil {
		return "", err
	}
	var ack []byte
	if d.inbound != "" {
		ack, err = d.post("/echo/discord/interactions", string(payload), SignDiscord(string(payload), time.Now()))
	} else {
		ack, err = d.push(e.ID, payload)
	}
	var response struct {
		Type int              `json:"type"`
		Data interactionReply `json:"data"`
	}
	if err = cmp.Or(err, json.Unmarshal(ack, &response)); err != nil {
		return "", err
	}
	if response.Data.Flags != 64 || response.Type != 4 && response.Type != 5 {
		return "", fmt.Errorf("not a private reply: %s", ack)
	}
	if response.Type == 4 {
		return response.Data.text()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.deferred[e.ID] = true
	return "", nil
}

// SignDiscord returns the headers with which Discord would send body at a time.
func SignDiscord(body string, at time.Time) http.Header {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	signature := hex.EncodeToString(ed25519.Sign(discordSigningKey, []byte(timestamp+body)))
	return http.Header{"Content-Type": {"application/json"}, "X-Signature-Timestamp": {timestamp}, "X-Signature-Ed25519": {signature}}
}

func (d *DiscordApp) edit(r *http.Request, body []byte) (string, error) {
	d.mu.Lock()
	deferred := d.deferred[r.PathValue("token")]
	d.mu.Unlock()
	if !deferred {
		return "", errNotDeferred
	}
	var reply interactionReply
	decodeErr := json.Unmarshal(body, &reply)
	text, err := reply.text()
	if err = cmp.Or(decodeErr, err); err == nil {
		d.box("later " + r.PathValue("token")) <- text
	}
	return "{}", err
}

type interactionReply struct {
	Content         string          `json:"content"`
	Flags           int             `json:"flags"`
	AllowedMentions json.RawMessage `json:"allowed_mentions"`
}

// text returns the content if it fits and pings nobody.
func (r interactionReply) text() (string, error) {
	if n := utf8.RuneCountInString(r.Content); n == 0 || n > 2000 {
		return "", fmt.Errorf("content of %d characters", n)
	}
	if string(r.AllowedMentions) != `{"parse":[]}` {
		return "", fmt.Errorf("allowed_mentions is %s", r.AllowedMentions)
	}
	return r.Content, nil
}

func (d *DiscordApp) register(_ *http.Request, body []byte) (string, error) {
	var command slashDefinition
	if err := cmp.Or(json.Unmarshal(body, &command), command.check()); err != nil {
		return "", err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.command = &command
	return "{}", nil
}

var slashName = regexp.MustCompile(`^[-_a-z0-9]{1,32}$`)

func (c *slashDefinition) check() error {
	if n := utf8.RuneCountInString(c.Description); !slashName.MatchString(c.Name) || n < 1 || n > 100 || len(c.Options) > 25 {
		return fmt.Errorf("the name, description or options of %q are out of bounds", c.Name)
	}
	for i, option := range c.Options {
		if i > 0 && option.Required && !c.Options[i-1].Required {
			return fmt.Errorf("in %s, a required option follows an optional one", c.Name)
		}
		if err := option.check(); err != nil {
			return err
		}
	}
	return nil
}
