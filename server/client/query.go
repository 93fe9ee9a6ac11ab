package client

import (
	"fmt"
	"net/url"
	"reflect"
)

// query encodes the set fields of one of api's query structs under the form
// tags by which the server binds them.
func query(q any) string {
	values := url.Values{}
	for field, value := range reflect.ValueOf(q).Fields() {
		if !value.IsZero() {
			values.Set(field.Tag.Get("form"), fmt.Sprint(value))
		}
	}
	return "?" + values.Encode()
}
