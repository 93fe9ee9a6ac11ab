package cli

import "github.com/spf13/cobra"

// Running is the heading of the commands that need no server.
var Running = &cobra.Group{ID: "running", Title: "Running bdx:"}

var (
	missions = &cobra.Group{ID: "missions", Title: "Missions:"}
	catalog  = &cobra.Group{ID: "catalog", Title: "Issues and pages:"}
	tooling  = &cobra.Group{ID: "tooling", Title: "Tools:"}
	settings = &cobra.Group{ID: "settings", Title: "Settings:"}
	people   = &cobra.Group{ID: "people", Title: "People and tokens:"}
)

// Groups are the headings of the help, which the root command must have.
var Groups = []*cobra.Group{Running, missions, catalog, tooling, settings, people}

// InGroup lists commands under a heading.
func InGroup(group *cobra.Group, commands ...*cobra.Command) []*cobra.Command {
	for _, c := range commands {
		c.GroupID = group.ID
	}
	return commands
}
