package config

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

const canary = `canary "7f3a"/9c+<41>?`

func TestSecretCannotBePrinted(t *testing.T) {
	secret := NewSecret(canary)
	holder := struct{ Shown, hidden Secret }{secret, secret}
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&out, verb, holder)
	}
	require.NoError(t, json.NewEncoder(&out).Encode(holder))
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "secret", secret, "holder", holder)
	require.NotContains(t, out.String(), "canary")
}

func TestRedactFindsEncodedSecrets(t *testing.T) {
	s := NewScrubber("", "canary", canary)
	for _, form := range []string{
		canary, url.QueryEscape(canary), url.PathEscape(canary),
		base64.StdEncoding.EncodeToString([]byte(canary)), base64.RawURLEncoding.EncodeToString([]byte(canary)),
	} {
		require.Equal(t, "a "+Redacted+" z", s.Redact("a "+form+" z"))
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		require.Contains(t, s.Redact(base64.StdEncoding.EncodeToString([]byte(user+canary+"!"))), Redacted)
	}
	const other = "Bearer 1234567890 \x1b[0m"
	require.Equal(t, other, s.Redact(other))
}

func TestWriterRedactsLogs(t *testing.T) {
	var out bytes.Buffer
	w := NewScrubber(canary).Writer(&out)
	slog.New(slog.NewTextHandler(w, nil)).Info(canary, "err", errors.New(canary))
	slog.New(slog.NewJSONHandler(w, nil)).Info(canary, "list", []string{canary})
	require.Equal(t, 4, strings.Count(out.String(), Redacted), out.String())
}

func TestClean(t *testing.T) {
	s := NewScrubber("held-secret")
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[0m\r\n\té\x00\u009b\xff": "red\n\té\ufffd",
		"held-\x1b[1msec\x00ret":                  Redacted,
		"Authorization: Bearer abc":               "Authorization: Bearer " + Redacted,
		"sent bearer a1b2c3d4":                    "sent bearer " + Redacted,
		`{"apiKey": "abcd"}`:                      `{"apiKey": "` + Redacted + `"}`,
		"GH_TOKEN=abcdef make":                    "GH_TOKEN=" + Redacted + " make",
		"use sk-ant-api03-abcdef.":                "use " + Redacted + ".",
		"eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln":     Redacted,
	} {
		require.Equal(t, want, s.Clean(text, 100))
	}
	for _, text := range []string{"Add bearer authentication.", "token := next()", "the task-scheduler's key: 世界"} {
		require.Equal(t, text, s.Clean(text, 100))
	}
	require.Equal(t, "世界", s.Clean("世界!", 2))
	require.Equal(t, Redacted[:4], s.Clean("held-secret", 4))
}

func TestCleanOnRandomText(t *testing.T) {
	s, random := NewScrubber("held-secret"), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"held-", "secret", "held-secret", "\x1b", "[0m", "\x1b]0;", "\a", "\r", "\n", "\xc3", "世", "sk-", "bearer "}
	for range 5000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		got := s.Clean(text, 40)
		if !utf8.ValidString(got) || utf8.RuneCountInString(got) > 40 || strings.ContainsAny(got, "\x1b\a\r") || strings.Contains(got, "held-secret") {
			t.Fatalf("Clean(%q) = %q", text, got)
		}
	}
}

func BenchmarkClean(b *testing.B) {
	s := NewScrubber(canary, "another-held-secret")
	text := strings.Repeat("Fixed the parser and added a test for empty input in reader_test.go.\n", 60)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Clean(text, len(text))
	}
}

func TestTokenFileIsCreatedOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "admin.token")
	tokens := make([]string, 8)
	var racers sync.WaitGroup
	for i := range tokens {
		racers.Go(func() { tokens[i], _ = TokenFile(path) })
	}
	racers.Wait()
	for _, token := range tokens {
		require.NotEmpty(t, token)
		require.Equal(t, tokens[0], token)
	}
	requireMode(t, path, 0o600)

	write(t, path, "\n")
	_, err := TokenFile(path)
	require.ErrorContains(t, err, "is empty")
}

func TestLockDataDirRefusesASecondServer(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "state")
	unlock, err := LockDataDir(dir)
	require.NoError(t, err)
	requireMode(t, dir, 0o700)
	_, err = LockDataDir(dir)
	require.ErrorContains(t, err, "another bdx server")

	require.NoError(t, unlock())
	unlock, err = LockDataDir(dir)
	require.NoError(t, err)
	require.NoError(t, unlock())
}

func requireMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, want, info.Mode().Perm())
}
