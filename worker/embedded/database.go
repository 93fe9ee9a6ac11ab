package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bdx/models"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/headers"
	plugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	schema "go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"
)

const (
	retention = 30 * 24 * time.Hour
	// filePrefix starts the name of every database, draft and journal.
	filePrefix  = "temporal-"
	setAsideDir = "set-aside"
	// checkBudget keeps the search for damage from delaying the start. A large
	// file is checked only in part.
	checkBudget = 125 * time.Millisecond
)

// databases are Temporal's two stores. Each has a file and a connection of its
// own, so that no workflow waits while the lists are written.
type databases struct{ executions, visibility *config.SQL }

// prepareDatabase leaves usable databases in opts.Dir. Temporal neither
// migrates nor checks its SQLite schema, so the files are named after all that
// shapes them, and any others are set aside; bdx's own database is the record.
func prepareDatabase(opts Options) (*databases, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	attributes := strings.Join(slices.Sorted(slices.Values(opts.SearchAttributes)), ",")
	stem := filepath.Join(dir, fmt.Sprintf("%s%s-%08x", filePrefix, headers.ServerVersion, crc32.ChecksumIEEE([]byte(attributes))))
	executions, visibility := stem+".db", stem+".visibility"

	if problem := cmp.Or(check(executions), check(visibility)); problem != nil {
		moved, err := setAside(dir)
		if err != nil {
			return nil, err
		}
		if moved {
			opts.Log.Warn("Temporal's database was set aside; unfinished missions continue in a new one",
				"cause", problem, "folder", filepath.Join(dir, setAsideDir))
		}
		if err := errors.Join(create(executions, opts.SearchAttributes), create(visibility, opts.SearchAttributes)); err != nil {
			return nil, err
		}
	}
	return &databases{connection(executions, "wal", "full"), connection(visibility, "wal", "full")}, nil
}

func connection(path, journal, synchronous string) *config.SQL {
	return &config.SQL{
		PluginName:        plugin.PluginName,
		DatabaseName:      uriPath(path),
		ConnectAttributes: map[string]string{"journal_mode": journal, "synchronous": synchronous, "busy_timeout": "10000"},
		MaxConns:          1,
	}
}

// uriPath escapes a path for the file: URI through which SQLite opens it.
func uriPath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// check says why the database at path cannot be used, if so.
func check(path string) error {
	if _, err := os.Stat(path); err != nil {
		return errors.New("it is from another version, or incomplete")
	}
	db, err := sql.Open("sqlite", "file:"+uriPath(path)+"?_pragma=busy_timeout(10000)")
	if err != nil {
		return err
	}
	defer db.Close()
	var result string
	if err := db.QueryRow("SELECT name FROM namespaces WHERE name = ?", models.Namespace).Scan(&result); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkBudget)
	defer cancel()
	err = db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&result)
	switch {
	case err == nil && result != "ok":
		return errors.New(result)
	case ctx.Err() != nil:
		return nil
	}
	return err
}

// setAside moves every database file in dir to a folder of its own, replacing
// the ones set aside before.
func setAside(dir string) (moved bool, err error) {
	files, err := os.ReadDir(dir)
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return !strings.HasPrefix(f.Name(), filePrefix) })
	if err != nil || len(files) == 0 {
		return false, err
	}
	aside := filepath.Join(dir, setAsideDir)
	err = errors.Join(os.RemoveAll(aside), os.Mkdir(aside, 0o700))
	for _, f := range files {
		err = errors.Join(err, os.Rename(filepath.Join(dir, f.Name()), filepath.Join(aside, f.Name())))
	}
	return true, err
}

// create builds the database under another name, since setting up the schema
// is not one transaction. The name is random because Temporal keeps a
// connection to each name for the life of the process.
func create(path string, searchAttributes []string) error {
	keywords := map[string]enums.IndexedValueType{}
	for _, name := range searchAttributes {
		keywords[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
	}
	namespace, err := schema.NewNamespaceConfig(clusterName, models.Namespace, false, keywords)
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)

	draft, err := os.OpenFile(path+".draft-"+rand.Text(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer draft.Close()
	unsynced := connection(draft.Name(), "memory", "off")
	if err := schema.SetupSchema(unsynced); err != nil {
		return err
	}
	if err := schema.CreateNamespaces(unsynced, namespace); err != nil {
		return err
	}
	if err := errors.Join(dropSpareIndexes(draft.Name(), len(searchAttributes)), draft.Sync()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// dropSpareIndexes keeps, of the nearly sixty indexes on the workflow list, the
// few that bdx's searches use. The rest double the cost of writing the list,
// and a search on their columns works without them.
func dropSpareIndexes(path string, keywords int) error {
	db, err := sql.Open("sqlite", "file:"+uriPath(path)+"?_pragma=synchronous(off)&_pragma=journal_mode(memory)")
	if err != nil {
		return err
	}
	defer db.Close()
	var drops string
	err = db.QueryRow(`
		SELECT group_concat('DROP INDEX ' || name, ';') FROM sqlite_schema
		WHERE type = 'index' AND tbl_name = 'executions_visibility' AND name GLOB 'by_*'
			AND name NOT IN ('by_workflow_id', 'by_status') AND name NOT BETWEEN 'by_keyword_01' AND ?`,
		fmt.Sprintf("by_keyword_%02d", keywords)).Scan(&drops)
	if err != nil {
		return err
	}
	_, err = db.Exec(drops)
	return err
}
