// Package git gives each mission a clone of its own, and brings the work done
// there back to a branch of the project's repository.
//
// It keeps two kinds of place apart. A repository is the user's or bdx's
// cache: git runs there unconfined, without hooks, and on refs and objects
// only. A clone is an agent's: git runs there only through the [Starter], its
// files are reached only through an [os.Root], and nothing it says is trusted.
package git

import (
	"context"
	"errors"
	"log/slog"
	"os/exec"
	"path/filepath"
	"sync"

	"bdx/config"
	"bdx/models"
)

// ErrNoRepository means that a linked folder is not in a git repository.
var ErrNoRepository = errors.New("the project's folder is not in a git repository; run git init in it")

// Source says where a project's code is. With neither Dir nor Remote, its
// missions start from an empty repository in the cache.
type Source struct {
	Project string
	Dir     string             // the linked folder, which outranks Remote
	Remote  *models.Repository // cloned into the cache
	Ref     string             // where to start, if not from the default branch
}

// Clone is a mission's checkout.
type Clone struct {
	Project string
	Root    string   // the folder that the sandbox must let it write
	Dir     string   // where work starts: Root, or the linked subfolder's place in it
	Objects []string // the borrowed folders that the sandbox must let it read
	Branch  string
}

// Starter starts cmd as it would an agent in the clone: in the same sandbox,
// and with the same environment, to which it appends cmd.Env.
type Starter func(cmd *exec.Cmd, c *Clone) error

// Checkouts manages the clones under one data folder.
type Checkouts struct {
	// Setup runs a project's setup command, for at most CommandLimit, and leaves
	// none of its processes behind. Set it before the first clone is made.
	Setup Runner

	cfg   *config.Config
	start Starter
	log   *slog.Logger

	ctx        context.Context // of the background work
	stop       context.CancelFunc
	background sync.WaitGroup

	locks   sync.Map // a channel with room for one, by mission id or cache folder
	located sync.Map // repository, by folder
	made    sync.Map // the ids of the clones that this process made
	working sync.Map // the missions whose clones were taken, and not collected since

	mu     sync.Mutex
	spares map[string]*spare // by Source.key; nil once a warm project's is taken
}

// New returns the Checkouts of cfg's data folder.
func New(cfg *config.Config, start Starter, log *slog.Logger) *Checkouts {
	ctx, stop := context.WithCancel(context.Background())
	return &Checkouts{cfg: cfg, start: start, log: log, ctx: ctx, stop: stop, spares: map[string]*spare{}}
}

// Close ends the background work. The next Sweep finishes what it leaves.
func (cs *Checkouts) Close() {
	cs.mu.Lock()
	cs.stop()
	cs.mu.Unlock()
	cs.background.Wait()
}

// later runs work in the background, unless cs is closed.
func (cs *Checkouts) later(what string, work func(context.Context) error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.ctx.Err() != nil {
		return
	}
	cs.background.Go(func() {
		if err := work(cs.ctx); err != nil && cs.ctx.Err() == nil {
			cs.log.Warn("could not "+what, "error", err)
		}
	})
}

func (cs *Checkouts) lock(key string) (unlock func()) {
	unlock, _ = cs.await(context.Background(), key) // which never ends
	return unlock
}

// await takes a lock, unless ctx ends first.
func (cs *Checkouts) await(ctx context.Context, key string) (unlock func(), err error) {
	held, _ := cs.locks.LoadOrStore(key, make(chan struct{}, 1))
	turn := held.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// The folders under the data folder's "checkouts".
const (
	clonesDir   = "clones"   // by clone id
	recordsDir  = "records"  // what bdx knows of each, out of its agent's reach
	missionsDir = "missions" // a link from each mission to its clone
	cacheDir    = "cache"    // the repositories of projects without a folder
	trashDir    = "trash"
)

func (cs *Checkouts) path(elem ...string) string {
	return filepath.Join(cs.cfg.DataDir, "checkouts", filepath.Join(elem...))
}
