package forge

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"bdx/config"
)

// In characters. Even at two UTF-16 units each, they fit Bitbucket's limits of
// 255 and 32,768, which are the lowest.
const (
	maxTitle = 120
	maxBody  = 16_000
	maxField = 6_000
)

//go:embed body.tmpl
var defaultBody string

// Subject is what a pull request's body is made from.
type Subject struct {
	IssueID, Title, Description string
	Summary                     string // the agent's last message
	MissionID, Actor            string
}

// Describe words a pull request from the template in a file, or from the
// built-in one if file is "". The template's own text is left as it is.
func Describe(s Subject, file string, scrubber *config.Scrubber) (title, body string, err error) {
	source := defaultBody
	if file != "" {
		if source, err = config.ReadText(file); err != nil {
			return "", "", fmt.Errorf("pull_request_template: %w", err)
		}
	}
	title = defuse(strings.Join(strings.Fields(s.IssueID+": "+scrubber.Clean(s.Title, maxField)), " "))
	for _, field := range []*string{&s.IssueID, &s.Title, &s.Description, &s.Summary, &s.Actor} {
		*field = defuse(scrubber.Clean(*field, maxField))
	}
	var b strings.Builder
	t, err := template.New("pull_request_template").Parse(source)
	if err == nil {
		err = t.Execute(&b, s)
	}
	return scrubber.Clean(title, maxTitle), scrubber.Clean(b.String(), maxBody), err
}

// triggers match what a host acts on, each split into two groups.
var triggers = []*regexp.Regexp{
	regexp.MustCompile(`(@)()`),                                  // a mention
	regexp.MustCompile(`(#)(\d)`),                                // an issue, which a keyword before it would close
	regexp.MustCompile(`((?:[A-Z][A-Z0-9_]+|(?i:gh))-)(\d)`),     // the same, as GH-1 or in Jira
	regexp.MustCompile(`(?i)(/(?:issues|work_items|pull)/)(\w)`), // the same, by address
	regexp.MustCompile(`(?i)(\[)((?:issue|work_item):)`),         // the same, in GitLab's brackets
	regexp.MustCompile(`(?m)(^[ \t]*/)(\w)`),                     // a GitLab quick action, such as /merge
	regexp.MustCompile(`(&)(#|\w+;)`),                            // any of these, spelt as an entity
	regexp.MustCompile(`(<)([A-Za-z!/?])`),                       // HTML
	regexp.MustCompile(`(!)(\[)`),                                // an image
}

// defuse puts a zero-width space into whatever a host would act on, so that
// the text reads the same, and pings nobody and closes nothing.
func defuse(text string) string {
	for _, trigger := range triggers {
		text = trigger.ReplaceAllString(text, "${1}\u200b${2}")
	}
	return text
}
