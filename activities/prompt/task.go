package prompt

// Task returns the prompt of a mission that has no issue.
func Task(task string) string {
	return task + "\n\nNobody is watching. Finish with a short summary of what you did. If you cannot go on without a person, " +
		`end your last message with a line that starts with "QUESTION:", and stop.`
}
