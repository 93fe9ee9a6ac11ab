package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"bdx/models"
)

// ErrMoved is the error of opening a SQLite file whose rows now live in PostgreSQL.
var ErrMoved = errors.New("it has been moved into PostgreSQL, and running both would launch missions twice; set BDX_DATABASE_URL")

// maxParameters keeps a statement within PostgreSQL's limit.
const maxParameters = 10_000

// Moved counts the rows of each table that a move copied.
type Moved map[string]int

// MoveIn copies every table of the SQLite file at path into this unused
// PostgreSQL store, reads the copy back to compare it, and marks the file as
// moved. Its linked folders, terminals and calls, and the missions of the local
// providers, become this machine's, unless the file is a cluster's snapshot. If
// it fails, nothing is kept here. A file that was moved before may have been
// served since, so it counts as a restore.
func (s *Store) MoveIn(ctx context.Context, path string, local []string) (moved Moved, err error) {
	from, err := connect(path, "_synchronous=FULL&_txlock=immediate&_foreign_keys=on", 1)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, disconnect(from)) }()
	if err := migrate(from); err != nil {
		return nil, fmt.Errorf("database %s: %w", path, err)
	}
	tables, err := tablesOf(from)
	if err != nil {
		return nil, err
	}
	moved = Moved{}
	return moved, s.writer.WithContext(ctx).Transaction(func(to *gorm.DB) error {
		if err := errors.Join(lockWrites(to), allowIdling(to)); err != nil {
			return err
		}
		if machines, err := (Reader{db: to}).Machines(); err != nil || len(machines) > 0 {
			return errors.Join(err, errors.New("bdx has already used this PostgreSQL database; move into a new, empty one"))
		}
		for _, table := range tables {
			if moved[table], err = copyTable(from, to, table); err != nil {
				return fmt.Errorf("table %s: %w", table, err)
			}
		}
		if isMoved(from) {
			if err := (&Tx{Reader: Reader{db: to}, machine: s.machine}).MarkRestored(); err != nil {
				return err
			}
		}
		if machines, err := (Reader{db: to}).Machines(); err != nil {
			return err
		} else if len(machines) > 0 { // a cluster's rows name their machines already
			return markMoved(to, from)
		}
		now := models.Now()
		return errors.Join(
			to.Create(&models.Machine{Name: s.machine, Role: models.ServerRole, State: models.MachineStopped, SeenAt: now}).Error,
			to.Exec("UPDATE projects SET machine = ? WHERE dir <> ''", s.machine).Error,
			to.Exec("UPDATE missions SET machine = ? WHERE provider IN ? OR provider LIKE ?", s.machine, local, models.PluginProviderPrefix+"%").Error,
			to.Exec("UPDATE terminals SET server = ?", s.machine).Error,
			to.Exec("UPDATE calls SET machine = ?", s.machine).Error,
			markMoved(to, from),
		)
	})
}

// markMoved marks the file before the copy is committed, so that no crash
// leaves two usable records.
func markMoved(to, from *gorm.DB) error {
	for _, db := range []*gorm.DB{to, from} {
		if err := db.Exec("INSERT INTO moves VALUES (?)", models.Now()).Error; err != nil {
			return err
		}
	}
	return nil
}

// HasMoved reports whether the database has been either end of a move.
func (r Reader) HasMoved() (bool, error) {
	return exists(r.db.Table("moves"))
}

// IsMoved reports whether the SQLite file at path is marked as moved.
func IsMoved(path string) bool {
	db, err := connect(path, "_query_only=on", 1)
	if err != nil {
		return false
	}
	defer disconnect(db) //nolint:errcheck // it was only read
	return isMoved(db)
}

func isMoved(db *gorm.DB) bool {
	moved, _ := Reader{db: db}.HasMoved() // an older file has no such table
	return moved
}

// tablesOf lists a SQLite database's tables, each after those that it refers to.
func tablesOf(db *gorm.DB) (ordered []string, err error) {
	var names []string
	if err := db.Raw("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'").Scan(&names).Error; err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	var visit func(tables []string)
	visit = func(tables []string) {
		for _, table := range tables {
			if !seen[table] {
				seen[table] = true
				var parents []string
				err = errors.Join(err, db.Raw(`SELECT "table" FROM pragma_foreign_key_list(?)`, table).Scan(&parents).Error)
				visit(parents)
				ordered = append(ordered, table)
			}
		}
	}
	visit(names)
	return ordered, err
}

// copyTable replaces a table's rows, from SQLite to PostgreSQL or the other
// way, and checks that they read back the same.
func copyTable(from, to *gorm.DB, table string) (int, error) {
	// In the order of writing, a row comes after any of its own table that it refers to.
	file, order := from, " ORDER BY rowid"
	if isPostgres(from) {
		file, order = to, ""
	}
	var names []string
	if err := file.Raw("SELECT name FROM pragma_table_info(?)", table).Scan(&names).Error; err != nil {
		return 0, err
	}
	table, columns := `"`+table+`"`, `"`+strings.Join(names, `", "`)+`"`
	if err := to.Exec("DELETE FROM " + table).Error; err != nil { // what its migration put there
		return 0, err
	}
	var batch []any
	size, tuple := 0, ",(?"+strings.Repeat(",?", len(names)-1)+")"
	flush := func() (err error) {
		if len(batch) > 0 {
			err = to.Exec("INSERT INTO "+table+" ("+columns+") VALUES "+strings.Repeat(tuple, len(batch)/len(names))[1:], batch...).Error
		}
		batch, size = nil, 0
		return err
	}
	sent, err := tally(from, "SELECT "+columns+" FROM "+table+order, func(row []any, bytes int) error {
		batch, size = append(batch, row...), size+bytes
		if len(batch) >= maxParameters || size >= 8<<20 {
			return flush()
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return 0, err
	}
	kept, err := tally(to, "SELECT "+columns+" FROM "+table, func([]any, int) error { return nil })
	if err == nil && (kept.rows != sent.rows || kept.sum.Cmp(sent.sum) != 0) {
		err = fmt.Errorf("the copy differs from the original (%d rows against %d)", kept.rows, sent.rows)
	}
	return sent.rows, err
}

// checksum stands for a set of rows, in whatever order.
type checksum struct {
	rows int
	sum  *big.Int
}

// tally passes each of a query's rows to visit, with its size, in the form that
// PostgreSQL keeps.
func tally(db *gorm.DB, query string, visit func(row []any, bytes int) error) (checksum, error) {
	total := checksum{sum: new(big.Int)}
	rows, err := db.Raw(query).Rows()
	if err != nil {
		return total, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return total, err
	}
	row, fields := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		fields[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return total, err
		}
		for i, value := range row {
			switch v := value.(type) {
			case string:
				row[i] = storable(v)
			case time.Time:
				row[i] = v.UTC().Truncate(time.Microsecond)
			}
		}
		spelt := fmt.Appendf(nil, "%#v", row)
		digest := sha256.Sum256(spelt)
		total.rows++
		total.sum.Add(total.sum, new(big.Int).SetBytes(digest[:]))
		if err := visit(slices.Clone(row), len(spelt)); err != nil {
			return total, err
		}
	}
	return total, rows.Err()
}
