package cli

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bdx/models"
	"bdx/server/api"
)

const maxStdin = 1 << 20

// text returns the words of args, or standard input if args is just "-".
func (s *session) text(args []string) (string, error) {
	if !slices.Equal(args, []string{"-"}) {
		return strings.Join(args, " "), nil
	}
	raw, err := io.ReadAll(io.LimitReader(s.stdin, maxStdin+1))
	if err != nil {
		return "", fmt.Errorf("read standard input: %w", err)
	}
	if len(raw) > maxStdin {
		return "", models.Errorf(models.BadRequest, "standard input holds more than %d bytes", maxStdin)
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(raw), "\ufeff"), "\r\n", "\n"), nil
}

// findProject returns the project that the user means: the one named by
// --project, holding issueID (which may be ""), linked to the current folder,
// or alone on the server.
func (s *session) findProject(ctx context.Context, issueID string) (string, error) {
	if s.project != "" {
		return s.project, nil
	}
	place, err := s.findPlace(ctx, issueID)
	return place.ProjectID, err
}

// findMission takes a mission's id, or an issue's id for its live or else its
// latest mission.
func (s *session) findMission(ctx context.Context, id string) (api.Mission, error) {
	place, err := s.findPlace(ctx, id)
	if err != nil {
		return api.Mission{}, err
	}
	m, err := place.NeedMission()
	if err != nil {
		err = fmt.Errorf("%w; `bdx list` shows missions, and `bdx issues %s` an issue", err, id)
	}
	return m, err
}

// findPlace asks the server what id means. Among several meanings, it takes the
// one whose folder most closely encloses the current one.
func (s *session) findPlace(ctx context.Context, id string) (api.Place, error) {
	found, err := s.api.Locate(ctx, api.LocateQuery{ID: id, ProjectID: s.project})
	if err != nil {
		return api.Place{}, err
	}
	for dir := range currentFolders() {
		for _, place := range found.Places {
			if linked, err := os.Stat(place.Dir); err == nil && os.SameFile(dir, linked) {
				return place, nil
			}
		}
	}
	return found.Only()
}

// currentFolders yields the current folder, and then each one that encloses it.
func currentFolders() iter.Seq[os.FileInfo] {
	return func(yield func(os.FileInfo) bool) {
		var inner os.FileInfo
		for path := "."; ; path = filepath.Join(path, "..") {
			dir, err := os.Stat(path)
			if err != nil || os.SameFile(dir, inner) || !yield(dir) {
				return
			}
			inner = dir
		}
	}
}
