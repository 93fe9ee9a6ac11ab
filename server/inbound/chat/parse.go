package chat

import (
	"strings"
	"unicode"

	"bdx/models"
)

const (
	quotes = "\"'`“”„‘’«»"
	// decoration is what chat clients and sentences put around a word.
	decoration = quotes + "*~<>()[],.:;!?"
)

// Input is what follows a command's name.
type Input struct {
	Project string // from --project
	Target  string
	Text    string
}

// verb splits a line into the command's name, in lower case, and the rest.
func verb(line string) (name, rest string) {
	name, rest = word(line)
	if strings.EqualFold(name, "/bdx") { // pasted from the manual, after the slash command
		name, rest = word(rest)
	}
	return strings.ToLower(name), rest
}

// parse reads a command's arguments. --project may stand anywhere before the
// text, which is kept as it was typed.
func (c Command) parse(rest string) (in Input, err error) {
	for {
		next, after := word(rest)
		project, isFlag := projectFlag(next)
		if isFlag {
			if project == "" {
				project, after = word(after)
			}
			if in.Project = strings.ToLower(project); project == "" {
				return in, c.misused()
			}
		} else if c.Target != "" && in.Target == "" && next != "" {
			in.Target = next
		} else {
			break
		}
		rest = after
	}
	in.Text = unquote(strings.TrimFunc(rest, blank))
	if c.Target != "" && !c.Optional && in.Target == "" || (c.Text == "") != (in.Text == "") && !c.TextOptional {
		return in, c.misused()
	}
	return in, nil
}

func (c Command) misused() error {
	return models.Errorf(models.BadRequest, "write it as: %s", c.usage())
}

// word returns the first word of text, without its decoration, and what follows.
func word(text string) (first, rest string) {
	first = strings.TrimLeftFunc(text, blank)
	if end := strings.IndexFunc(first, unicode.IsSpace); end >= 0 {
		first, rest = first[:end], first[end:]
	}
	return strings.TrimFunc(first, func(r rune) bool { return blank(r) || strings.ContainsRune(decoration, r) }), rest
}

// blank includes the invisible characters that come along with a paste.
func blank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// projectFlag recognises -p and --project, also where a phone has made a long
// dash of the hyphens, and returns what follows an equals sign.
func projectFlag(word string) (value string, ok bool) {
	flag, value, _ := strings.Cut(word, "=")
	name := strings.TrimLeft(flag, "-–—")
	return strings.Trim(value, quotes), name != flag && (strings.EqualFold(name, "p") || strings.EqualFold(name, "project"))
}

// unquote drops quotation marks that enclose the whole text.
func unquote(text string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}} {
		inner, opened := strings.CutPrefix(text, pair[0])
		inner, closed := strings.CutSuffix(inner, pair[1])
		if opened && closed && !strings.ContainsAny(inner, pair[0]+pair[1]) {
			return strings.TrimSpace(inner)
		}
	}
	return text
}
