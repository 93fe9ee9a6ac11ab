package mirror

import (
	"context"
	"maps"
	"slices"

	"bdx/activities/ledger"
	"bdx/models/store"
)

// A transaction ends at whichever limit it meets first, so that a large ledger
// never keeps a dispatch waiting for the store's one writer.
const (
	chunkIssues = 100
	chunkBytes  = 1 << 20
)

// storeIssues makes the stored issues equal to entries, writing only those that differ.
func (f *follower) storeIssues(ctx context.Context, entries []ledger.Entry) (err error) {
	id := f.project.ID
	if f.digests == nil {
		if f.digests, err = f.Store.Read(ctx).IssueDigests(id); err != nil {
			return err
		}
	}
	digests := make(map[string]string, len(entries))
	var chunk []store.MirroredIssue
	size := 0
	for i, e := range entries {
		digest := e.Digest()
		digests[e.ID] = digest
		if digest != f.digests[e.ID] {
			issue, events := e.Issue()
			chunk, size = append(chunk, store.MirroredIssue{Issue: issue, Events: events, Digest: digest}), size+e.Size()
		}
		delete(f.digests, e.ID) // which leaves those that are gone
		if len(chunk) == chunkIssues || size >= chunkBytes || len(chunk) > 0 && i == len(entries)-1 {
			if err := f.write(ctx, func(tx *store.Tx) error { return tx.PutIssues(id, chunk...) }); err != nil {
				return err
			}
			chunk, size = chunk[:0], 0
		}
	}
	if err := deleteIssues(ctx, f.write, id, f.digests); err != nil {
		return err
	}
	f.digests = digests
	return f.Store.IndexIssues(ctx, id)
}

func deleteIssues(ctx context.Context, write func(context.Context, func(*store.Tx) error) error, projectID string, digests map[string]string) error {
	for ids := range slices.Chunk(slices.Collect(maps.Keys(digests)), chunkIssues) {
		if err := write(ctx, func(tx *store.Tx) error { return tx.DeleteIssues(projectID, ids) }); err != nil {
			return err
		}
	}
	return nil
}
