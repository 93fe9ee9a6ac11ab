// Package store is bdx's record: GORM on SQLite or PostgreSQL, with numbered
// migrations, one group-committing writer, and a feed that wakes readers when
// rows change.
package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"sync"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"bdx/models"
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	readers *gorm.DB
	writer  *gorm.DB
	feed    feed
	recent  *recent

	shared  *shared // nil on SQLite
	machine string

	observing sync.Mutex
	observers []Observer
	indexes   sync.Map // project id to *issueIndex

	writes  chan *write
	closing chan struct{}
	closed  chan struct{}
}

// Open opens or creates the SQLite database at path, and migrates it.
func Open(path string) (*Store, error) {
	// SQLite gives its journal files the mode of the database.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}
	writer, err := connect(path, "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on", 1)
	if err != nil {
		return nil, err
	}
	if isMoved(writer) {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, ErrMoved), disconnect(writer))
	}
	if err := backUpBeforeMigrating(writer, path+BeforeUpgrade); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), disconnect(writer))
	}
	if err := migrate(writer); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), disconnect(writer))
	}
	readers, err := connect(path, "_query_only=on", max(4, runtime.NumCPU()))
	if err != nil {
		return nil, errors.Join(err, disconnect(writer))
	}
	s := newStore(readers, writer)
	s.recent = newRecent()
	go s.writeLoop()
	return s, nil
}

func newStore(readers, writer *gorm.DB) *Store {
	return &Store{
		readers: readers,
		writer:  writer,
		writes:  make(chan *write),
		closing: make(chan struct{}),
		closed:  make(chan struct{}),
	}
}

// Close finishes the writes in progress and closes the database.
func (s *Store) Close() error {
	close(s.closing)
	<-s.closed
	return errors.Join(disconnect(s.readers), disconnect(s.writer))
}

// Reader runs queries: outside a transaction, or as part of a Tx.
type Reader struct {
	db     *gorm.DB
	recent *recent
}

// Read returns a Reader that sees every write that has returned.
func (s *Store) Read(ctx context.Context) Reader { return Reader{s.readers.WithContext(ctx), s.recent} }

func connect(path, options string, conns int) (*gorm.DB, error) {
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: options + "&_busy_timeout=10000&_stmt_cache_size=128"}
	db, err := openPool(sqlite.Open(dsn.String()), conns)
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	return db, nil
}

func openPool(dialector gorm.Dialector, conns int) (*gorm.DB, error) {
	db, err := gorm.Open(dialector, &gorm.Config{
		Logger:                 logger.Discard,
		NowFunc:                models.Now,
		SkipDefaultTransaction: true,
		TranslateError:         true,
	})
	if err != nil {
		return nil, err
	}
	pool, err := db.DB()
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(conns)
	pool.SetMaxIdleConns(conns)
	return db, nil
}

func disconnect(db *gorm.DB) error {
	pool, err := db.DB()
	if err != nil {
		return err
	}
	return pool.Close()
}
