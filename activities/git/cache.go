package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// cached returns the bare repository of a project without a folder, freshly
// fetched. The remote's branches stay under origin/, apart from bdx's own.
func (cs *Checkouts) cached(ctx context.Context, src Source) (repository, error) {
	var url string
	if src.Remote != nil {
		url = src.Remote.URL
	}
	r := repository{GitDir: cs.path(cacheDir, fmt.Sprintf("%s-%.4x.git", refSafe(src.Project), sha256.Sum256([]byte(url)))), Format: "sha1"}
	unlock, err := cs.await(ctx, r.GitDir)
	if err != nil {
		return r, err
	}
	defer unlock()
	if !exists(filepath.Join(r.GitDir, "objects")) {
		ctx := context.WithoutCancel(ctx) // half a repository would pass for a whole one
		if err := os.MkdirAll(r.GitDir, 0o700); err != nil {
			return r, err
		}
		if _, err := r.git(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+r.Format); err != nil {
			return r, err
		}
		if _, err := r.git(ctx, "config", "remote.origin.url", url); err != nil {
			return r, err
		}
	}
	if url == "" {
		return r, nil
	}
	// As a pattern, HEAD may be missing, as it is from an empty remote.
	_, err = r.git(ctx, "fetch", "--quiet", "--prune", "--no-write-fetch-head", "--no-recurse-submodules", "--", url,
		"+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*", "+HEAD*:"+remoteHead+"*")
	if err != nil {
		return r, fmt.Errorf("cannot fetch %s: %w", url, err)
	}
	return r, nil
}

// remoteHead is where the cache keeps the tip of the remote's default branch.
const remoteHead = "refs/bdx/remote/HEAD"
