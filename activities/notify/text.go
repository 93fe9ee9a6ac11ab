package notify

import (
	"slices"
	"strings"
	"unicode/utf16"

	"bdx/models"
)

// What each service would take for markup, and how it is written as text.
var (
	plain        = strings.NewReplacer()
	slackText    = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	discordTitle = backslashed(discordMarkup)
	// A colon would begin an emoji's name, or make a link, inside which
	// backslashes show. A hyphen would begin a list.
	discordText = backslashed(discordMarkup + ":-")
)

const discordMarkup = "\\*_~`|[]<>#"

func backslashed(characters string) *strings.Replacer {
	var pairs []string
	for _, c := range characters {
		pairs = append(pairs, string(c), `\`+string(c))
	}
	return strings.NewReplacer(pairs...)
}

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

const cutApproval = "Only the start of this fits here. Open it in bdx to read all of it, and approve it there.\n\n"

// flagCuts marks the approvals whose text will not fit its share of room, and
// takes away their Approve button: nobody should approve what they cannot see.
func flagCuts(batch []Message, room int, escapes *strings.Replacer) []Message {
	batch = slices.Clone(batch)
	for i, m := range batch {
		if m.Attention != models.AttentionApproval || fit(m.Text, room/len(batch), escapes) == escapes.Replace(strings.TrimSpace(m.Text)) {
			continue
		}
		batch[i].Text = cutApproval + m.Text
		batch[i].Buttons = slices.DeleteFunc(slices.Clone(m.Buttons), func(b models.Button) bool { return strings.HasPrefix(b.Command, "approve ") })
	}
	return batch
}
