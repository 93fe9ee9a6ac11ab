package git

import "context"

// upstream is where FetchUpstream keeps the tip of a code host's default branch.
const upstream = "refs/bdx/upstream"

// Origin returns the address of the source's remote called origin, or "". It
// may hold a password.
func (cs *Checkouts) Origin(ctx context.Context, src Source) (string, error) {
	repo, err := cs.open(ctx, src)
	if err != nil {
		return "", err
	}
	return repo.origin(ctx)
}

// FetchUpstream fetches a remote's default branch, and returns a ref that leads
// to it. None of the user's own refs moves.
func (cs *Checkouts) FetchUpstream(ctx context.Context, src Source, from Remote) (string, error) {
	defer cs.lock("upstream " + src.key())()
	repo, err := cs.open(ctx, src)
	if err != nil {
		return "", err
	}
	return upstream, Outbox{repo: repo}.remoteCommand(ctx, from,
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", from.URL, "+HEAD:"+upstream).run()
}
