package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	driver "gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"bdx/models"
)

// postgresReaders is how many connections a process reads through. It has two
// more: one to write and one to listen.
const postgresReaders = 8

// OpenPostgres opens and migrates the PostgreSQL database at url, which any
// number of processes may share. machine names the one that this runs on, and
// backup the file in which an older database is kept before it is migrated.
func OpenPostgres(url, machine, backup string) (*Store, error) {
	settings, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	writer, err := connectPostgres(settings, 1)
	if err != nil {
		return nil, err
	}
	if err := preparePostgres(writer, backup); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", settings.Database, err), disconnect(writer))
	}
	readers, err := connectPostgres(settings, postgresReaders)
	if err != nil {
		return nil, errors.Join(err, disconnect(writer))
	}
	s := newStore(readers, writer)
	s.machine, s.shared = machine, &shared{db: writer, id: models.NewID("pr")}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		s.writeLoop()
	}()
	conn, err := s.tuneIn(ctx, settings)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	go s.listen(ctx, settings, conn)
	return s, nil
}

// Password returns the password with which a database URL signs in, if any.
func Password(url string) string {
	settings, err := pgx.ParseConfig(url)
	if err != nil {
		return ""
	}
	return settings.Password
}

// PeekMachine is PeekProjects for a cluster: it leaves out other machines' folders.
func PeekMachine(ctx context.Context, url, machine string) ([]models.Project, error) {
	settings, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	db, err := connectPostgres(settings, 1)
	if err != nil {
		return nil, err
	}
	var projects []models.Project
	if db.Migrator().HasTable("projects") {
		projects, err = find[models.Project](db.WithContext(ctx).Where("machine IN ('', ?)", machine).Order("id"))
	}
	return projects, errors.Join(err, disconnect(db))
}

// Machine returns the name of this process's machine; "" outside a cluster.
func (s *Store) Machine() string { return s.machine }

// Process returns an id that is new at each start; "" outside a cluster.
func (s *Store) Process() string {
	if s.shared == nil {
		return ""
	}
	return s.shared.id
}

func parseURL(url string) (*pgx.ConnConfig, error) {
	settings, err := pgx.ParseConfig(url)
	if err != nil { // whose text may quote the password
		return nil, errors.New("the URL is not valid, or names a file that cannot be read; its form is postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, 5*time.Second)
	// The default mode keeps statements on the server, where another process's migration breaks them.
	settings.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	return settings, nil
}

func connectPostgres(settings *pgx.ConnConfig, conns int) (*gorm.DB, error) {
	pool := stdlib.OpenDB(*settings)
	db, err := openPool(dialect{driver.Dialector{Config: &driver.Config{Conn: pool}}}, conns)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("connect to PostgreSQL: %w", err), pool.Close())
	}
	return db, nil
}

// preparePostgres migrates under the write lock, so that processes may start together.
func preparePostgres(db *gorm.DB, backup string) error {
	return db.Transaction(func(tx *gorm.DB) error {
		var encoding string
		if err := tx.Raw("SHOW server_encoding").Scan(&encoding).Error; err != nil {
			return err
		}
		if encoding != "UTF8" {
			return fmt.Errorf("its encoding is %s; create it with ENCODING 'UTF8'", encoding)
		}
		if err := lockWrites(tx); err != nil {
			return err
		}
		if err := backUpBeforeMigrating(tx, backup); err != nil {
			return err
		}
		if err := migrate(tx); err != nil {
			return err
		}
		return tx.Exec("DELETE FROM commits WHERE written_at < ?", models.Now().Add(-24*time.Hour)).Error
	})
}

// dialect makes PostgreSQL take the values that SQLite takes.
type dialect struct{ driver.Dialector }

// BindVarTo adjusts the value that was just added to the statement. PostgreSQL
// refuses text with a NUL or a stray byte, and drops a time's zone unconverted.
func (d dialect) BindVarTo(w clause.Writer, stmt *gorm.Statement, v any) {
	if n := len(stmt.Vars); n > 0 {
		last := reflect.Indirect(reflect.ValueOf(stmt.Vars[n-1]))
		if last.Kind() == reflect.String {
			if text := storable(last.String()); text != last.String() {
				stmt.Vars[n-1] = text
			}
		} else if last.Kind() == reflect.Struct {
			if at, ok := reflect.TypeAssert[time.Time](last); ok {
				stmt.Vars[n-1] = at.UTC()
			}
		}
	}
	d.Dialector.BindVarTo(w, stmt, v)
}

func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd")
}

var (
	columnType = regexp.MustCompile(`\b(TEXT|INTEGER|BLOB)\b`)
	// postgresTypes hold and sort what SQLite's types do, whatever the database's locale.
	postgresTypes = map[string]string{"TEXT": `TEXT COLLATE "C"`, "INTEGER": "BIGINT", "BLOB": "BYTEA"}
)

func isPostgres(db *gorm.DB) bool {
	_, ok := db.Dialector.(dialect)
	return ok
}

// inDialect returns a migration's SQL as db needs it.
func inDialect(db *gorm.DB, sql string) string {
	if !isPostgres(db) {
		return sql
	}
	return columnType.ReplaceAllStringFunc(sql, func(name string) string { return postgresTypes[name] })
}
