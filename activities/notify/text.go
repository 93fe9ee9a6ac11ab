package notify

import (
	"strings"
	"unicode/utf16"
)

// What each service would take for markup, and how it is written as text.
var (
	plain       = strings.NewReplacer()
	slackText   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	discordText = strings.NewReplacer(
		`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "#", `\#`,
	)
)

// fit escapes text and cuts it to limit, never inside an escape. It counts in
// UTF-16, the strictest way in which a service might count characters.
func fit(text string, limit int, escapes *strings.Replacer) string {
	var out strings.Builder
	length, cutAt := 0, 0
	for _, r := range strings.TrimSpace(text) {
		escaped := escapes.Replace(string(r))
		for _, r := range escaped {
			length += utf16.RuneLen(r)
		}
		if length > limit {
			return out.String()[:cutAt] + "…"
		}
		if out.WriteString(escaped); length < limit {
			cutAt = out.Len()
		}
	}
	return out.String()
}
