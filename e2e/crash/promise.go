package main

import "fmt"

// promise is one of the seven. As an error, it says that it was broken.
type promise string

const (
	acceptedMeansKept promise = "1, accepted means kept"
	oneLaunch         promise = "2, one launch"
	trueStatus        promise = "3, true status"
	youWillBeFound    promise = "4, you will be found"
	workIsSafe        promise = "5, your work is safe"
	secretsStayPut    promise = "6, secrets stay put"
	noPromotion       promise = "7, agents cannot promote themselves"
)

func (p promise) Error() string { return "broke promise " + string(p) }

// require returns nil if the promise held, and otherwise says how it did not.
func (p promise) require(held bool, format string, args ...any) error {
	if held {
		return nil
	}
	return fmt.Errorf("%w: %s", p, fmt.Sprintf(format, args...))
}
