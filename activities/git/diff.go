package git

import (
	"context"
	"strconv"
	"strings"

	"bdx/models"
)

// diff compares tip with the last commit that it shares with base. It returns
// nil if base already has all of it.
func (r repository) diff(ctx context.Context, base, tip string) (*models.Diff, error) {
	var from string
	var err error
	if base != "" {
		if from, err = r.git(ctx, "merge-base", base, tip); err != nil && !saidNo(err) || from == tip {
			return nil, err
		}
	}
	d := &models.Diff{Base: from, Commit: tip}
	if from == "" {
		if from, err = r.git(ctx, "hash-object", "-t", "tree", "--stdin"); err != nil {
			return nil, err
		}
	}
	// Unlike git diff, diff-tree runs none of the user's diff programs.
	counts, err := r.git(ctx, "diff-tree", "-r", "--find-renames", "--numstat", from, tip)
	if err != nil {
		return nil, err
	}
	for _, line := range entries(counts, '\n') {
		fields := strings.Split(line, "\t")
		added, _ := strconv.Atoi(fields[0]) // a binary file has no counts
		removed, _ := strconv.Atoi(fields[1])
		d.Files, d.Added, d.Removed = d.Files+1, d.Added+added, d.Removed+removed
	}
	patch := &head{limit: models.MaxPatch}
	c := r.command(ctx, "diff-tree", "-r", "--find-renames", "--patch", from, tip)
	c.Stdout = patch
	if err := c.run(); err != nil {
		return nil, err
	}
	d.Patch, d.Truncated = strings.ToValidUTF8(string(patch.data), "?"), patch.cut
	return d, nil
}
