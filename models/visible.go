package models

import (
	"fmt"
	"strings"
	"unicode"
)

// Visible writes each character that would not show, or would reorder the rest,
// as <U+001B>. Doing so again changes nothing.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if shows(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "<%U>", r)
		}
	}
	return out.String()
}

func shows(r rune) bool {
	const emojiStyle = '\ufe0f'
	blank := unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	return r == '\n' || r == '\t' || r == emojiStyle || unicode.IsPrint(r) && !blank
}
