package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"

	"bdx/config"
	"bdx/models"
)

// Ledgers finds the sources of projects' ledgers, and holds their connections.
type Ledgers struct {
	cfg      *config.Config
	comments sync.Map // see bdSource
	exports  sync.Map // path to knownLines

	mu    sync.Mutex
	pools map[endpoint]*sql.DB
}

// New returns Ledgers that use the configured bd and Dolt server.
func New(cfg *config.Config) *Ledgers { return &Ledgers{cfg: cfg, pools: map[endpoint]*sql.DB{}} }

// Close closes the connections.
func (l *Ledgers) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, pool := range l.pools {
		_ = pool.Close() // nothing was written
	}
}

type endpoint struct {
	host string
	port int
	user string
}

func (e endpoint) address() string { return net.JoinHostPort(e.host, strconv.Itoa(e.port)) }

func configured(cfg *config.Config) endpoint {
	return endpoint{cfg.Dolt.Host, cfg.Dolt.Port, cfg.Dolt.User}
}

// doltPassword returns the configured password for the configured server, and
// none for any other, since a repository's files can name any host.
func doltPassword(cfg *config.Config, e endpoint) (string, error) {
	if e != configured(cfg) || !cfg.Dolt.Password.Configured() {
		return "", nil
	}
	password, err := cfg.Dolt.Password.Value()
	if err != nil {
		return "", fmt.Errorf("%w: %w", errNoCredential, err)
	}
	return password, nil
}

var errNoCredential = errors.New("the Dolt password cannot be read")

func (l *Ledgers) pool(e endpoint) (*sql.DB, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if pool := l.pools[e]; pool != nil {
		return pool, nil
	}
	password, err := doltPassword(l.cfg, e)
	if err != nil {
		return nil, err
	}
	c := mysql.NewConfig()
	c.Net, c.Addr, c.User, c.Passwd = "tcp", e.address(), e.user, password
	c.Timeout, c.TLSConfig, c.Logger = 3*time.Second, "preferred", &mysql.NopLogger{}
	connector, err := mysql.NewConnector(c)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxIdleConns(8)
	pool.SetConnMaxIdleTime(time.Minute)
	l.pools[e] = pool
	return pool, nil
}

// readOnly runs read in a transaction that cannot write, and rolls it back.
func (l *Ledgers) readOnly(ctx context.Context, e endpoint, limit time.Duration, read func(querier) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	pool, err := l.pool(e)
	if err != nil {
		return err
	}
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return read(func(query string, row func(), dest ...any) error {
		rows, err := tx.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(dest...); err != nil {
				return err
			}
			row()
		}
		return rows.Err()
	})
}

// querier runs a query, and calls row each time it has scanned one into dest.
type querier func(query string, row func(), dest ...any) error

// Discover lists the configured server's databases that match the configured
// pattern, and says how the server answered.
func (l *Ledgers) Discover(ctx context.Context) (databases []string, health models.DoltHealth) {
	if l.cfg.Dolt.Host == "" {
		return nil, health
	}
	start := time.Now()
	err := l.readOnly(ctx, configured(l.cfg), checkLimit, func(query querier) error {
		var name string
		return query("SHOW DATABASES", func() {
			if ok, _ := path.Match(l.cfg.Dolt.DatabasePattern, name); ok && name != "mysql" && name != "information_schema" {
				databases = append(databases, name)
			}
		}, &name)
	})
	if err != nil {
		return nil, models.DoltHealth{Configured: true, FailureKind: failureKind(err)}
	}
	return databases, models.DoltHealth{Configured: true, Reachable: true, LatencyMS: new(time.Since(start).Milliseconds())}
}

func failureKind(err error) string {
	const databaseDenied, accessDenied = 1044, 1045
	refusal, answered := errors.AsType[*mysql.MySQLError](err)
	switch {
	case errors.Is(err, errNoCredential):
		return "credential_unavailable"
	case !answered:
		return "unreachable"
	case refusal.Number == accessDenied || refusal.Number == databaseDenied:
		return "authentication_rejected"
	}
	return "unknown"
}

// describe says why a query failed, without the server's address.
func describe(err error) error {
	switch failureKind(err) {
	case "unreachable":
		if _, network := errors.AsType[net.Error](err); network || errors.Is(err, mysql.ErrInvalidConn) {
			return errors.New("the Dolt server is unreachable")
		}
	case "authentication_rejected":
		return errors.New("the Dolt server rejected the user or password")
	}
	return err
}

// Explain says why a source failed, in words that are safe to store.
func (l *Ledgers) Explain(err error) string { return l.cfg.Scrubber.Redact(err.Error()) }
