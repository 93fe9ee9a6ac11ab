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
		name := field.Tag.Get("form")
		switch {
		case value.IsZero():
		case value.Kind() == reflect.Slice:
			for _, item := range value.Seq2() {
				values.Add(name, fmt.Sprint(item))
			}
		default:
			values.Set(name, fmt.Sprint(reflect.Indirect(value)))
		}
	}
	return "?" + values.Encode()
}
