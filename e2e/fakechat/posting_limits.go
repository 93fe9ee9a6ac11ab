package fakechat

import (
	"fmt"
	"unicode/utf16"
)

// findings collects what is wrong with a post.
type findings []error

func (f *findings) require(ok bool, format string, args ...any) {
	if !ok {
		*f = append(*f, fmt.Errorf(format, args...))
	}
}

// length checks that text has from least to most characters, and returns how many.
func (f *findings) length(what, text string, least, most int) int {
	n := len(utf16.Encode([]rune(text)))
	f.count(what+" characters", n, least, most)
	return n
}

func (f *findings) count(what string, n, least, most int) {
	f.require(least <= n && n <= most, "%d %s, not %d to %d", n, what, least, most)
}
