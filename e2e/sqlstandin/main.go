// Command sqlstandin is an in-memory MySQL server that real bd accepts in
// place of Dolt. It prints its loopback port and serves until its input closes.
//
// It is a module of its own, so that the product never depends on the engine.
// Build it with -tags gms_pure_go.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/server"
	"github.com/dolthub/go-mysql-server/sql"
)

// provider adds the Dolt procedures that bd calls after each write.
type provider struct{ *memory.DbProvider }

func (provider) ExternalStoredProcedure(_ *sql.Context, name string, _ int) (*sql.ExternalStoredProcedureDetails, error) {
	if name = strings.ToLower(name); name != "dolt_add" && name != "dolt_commit" {
		return nil, nil
	}
	nothing := func(*sql.Context, ...string) (sql.RowIter, error) { return sql.RowsToRowIter(), nil }
	return &sql.ExternalStoredProcedureDetails{Name: name, Function: nothing}, nil
}

func (p provider) ExternalStoredProcedures(ctx *sql.Context, name string) ([]sql.ExternalStoredProcedureDetails, error) {
	procedure, err := p.ExternalStoredProcedure(ctx, name, 0)
	if procedure == nil {
		return nil, err
	}
	return []sql.ExternalStoredProcedureDetails{*procedure}, nil
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	databases := provider{memory.NewDBProvider()}
	config := server.Config{Protocol: "tcp", Address: listener.Addr().String(), Listener: listener}
	srv, err := server.NewServer(config, sqle.NewDefault(databases), sql.NewContext, memory.NewSessionBuilder(databases.DbProvider), nil)
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(srv.Start()) }()
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	// Input closes when the test ends, however it ends.
	_, _ = io.Copy(io.Discard, os.Stdin)
}
