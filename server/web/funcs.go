package web

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"bdx/models"
)

// funcs are what every template may call.
var funcs = template.FuncMap{
	"asset": asset,
	"icon":  icon,
	"ago":   ago,
	"words": words,
	"count": func(n int) string { return humanize.Comma(int64(n)) },
	"several": func(n int, noun string) string {
		return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
	},
	"markdown": markdown,
	"isAdmin":  isAdmin,
	"inc":      func(n int) int { return n + 1 },
	"isTrue":   func(b *bool) bool { return b != nil && *b },
	"sentence": sentence,
	"duration": duration,

	"issueURL":    issueURL,
	"workflowURL": workflowURL,
	"issueMark":   issueMark,
	"missionMark": missionMark,
	"outcomeMark": func(status string) mark { return statusMarks[models.Status(status)] },
	"operation":   operation,
	"forAdmin":    forAdmin,
	"viewOfCall":  viewOfCall,
	"missionAPI":  missionAPI,

	"nodeMark":      nodeMark,
	"autopilotMark": autopilotMark,
}

var sprite = asset("vendor/lucide.svg")

// icon draws a symbol of static/vendor/lucide.svg.
func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="` + sprite + "#" + template.HTMLEscapeString(name) + `"/></svg>`)
}

// ago says how far off a time is, with the time itself as a tooltip.
func ago(t time.Time) template.HTML {
	if t.IsZero() {
		return ""
	}
	said := "just now"
	if time.Since(t).Abs() >= time.Minute {
		said = humanize.Time(t)
	}
	return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`, t.Format(time.RFC3339), t.UTC().Format("2 Jan 2006, 15:04 UTC"), said))
}

// words turns a name such as in_progress into "In progress".
func words(name any) string {
	return capitalized(spacer.Replace(fmt.Sprint(name)))
}

var spacer = strings.NewReplacer("_", " ", "-", " ")

// sentence makes one of an error's message, or of a reason.
func sentence(text string) string {
	endsInCommand := strings.Contains(text, ": bd ") // a full stop would be copied with it
	if text != "" && !strings.HasSuffix(text, ".") && !endsInCommand {
		text += "."
	}
	if strings.HasPrefix(text, "bd") { // bd and bdx keep their case
		return text
	}
	return capitalized(text)
}

func capitalized(text string) string {
	letters := []rune(text)
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

func issueURL(projectID, issueID string) string {
	return "/projects/" + projectID + "/issues/" + url.PathEscape(issueID)
}

func workflowURL(id string) string {
	return "/temporal/namespaces/" + models.Namespace + "/workflows/" + id
}
