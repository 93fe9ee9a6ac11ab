package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSignInLeadsOnlyToThisSite(t *testing.T) {
	for next, want := range map[string]string{
		"/projects/app?q=a+b":   "/projects/app?q=a+b",
		"":                      "/",
		"https://evil.example/": "/",
		"//evil.example":        "/",
		"///evil.example":       "/",
		"/\t/evil.example":      "/",
		"javascript:alert(1)":   "/",
		`/\evil.example`:        "/%5Cevil.example",
	} {
		assert.Equal(t, want, localPath(next), next)
	}
}
