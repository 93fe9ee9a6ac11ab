package store

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/pgtest"
)

// Each method is called with made-up arguments on empty tables, so that a query
// which only SQLite takes fails here even if no other test runs it on PostgreSQL.
func TestPostgreSQLUnderstandsEveryMethod(t *testing.T) {
	s, undo := openShared(t, pgtest.Database(t), "here"), errors.New("undo")
	for method := range reflect.TypeFor[*Tx]().Methods() {
		err := s.Write(t.Context(), func(tx *Tx) error {
			args := []reflect.Value{reflect.ValueOf(tx)}
			for i := 1; i < method.Type.NumIn(); i++ {
				args = append(args, madeUp(method.Type.In(i)))
			}
			call := method.Func.Call
			if method.Type.IsVariadic() {
				call = method.Func.CallSlice
			}
			for _, result := range call(args) {
				err, _ := reflect.TypeAssert[error](result)
				if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
					assert.True(t, strings.HasPrefix(refusal.Code, "23"), "%s: %v", method.Name, err) // a constraint may object
				} else if err != nil {
					assert.NotContains(t, err.Error(), "encode", method.Name)
				}
			}
			return undo
		})
		require.ErrorIs(t, err, undo, method.Name)
	}
}

func madeUp(of reflect.Type) reflect.Value {
	v := reflect.New(of).Elem()
	switch of.Kind() {
	case reflect.String:
		v.SetString("x")
	case reflect.Int, reflect.Int64:
		v.SetInt(1)
	case reflect.Pointer:
		v.Set(reflect.New(of.Elem()))
	case reflect.Slice:
		v.Set(reflect.Append(v, madeUp(of.Elem())))
	case reflect.Func:
		v.Set(reflect.MakeFunc(of, func([]reflect.Value) (results []reflect.Value) {
			for out := range of.Outs() {
				results = append(results, reflect.Zero(out))
			}
			return results
		}))
	default:
	}
	return v
}
