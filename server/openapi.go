package server

import (
	"net/http"
	"path"
	"reflect"
	"regexp"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

const jsonType = "application/json"

var pathParam = regexp.MustCompile(`[:*](\w+)`)

// openAPIRoute serves a description of every route added through handle.
func (s *Server) openAPIRoute(r *gin.RouterGroup) {
	document := sync.OnceValue(s.openAPI)
	s.handle(r, "GET /openapi.json", endpoint{summary: "Get this document", mediaType: jsonType}, func(c *gin.Context) {
		c.JSON(http.StatusOK, document())
	})
}

func (s *Server) openAPI() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		return path.Base(t.PkgPath()) + "." + huma.DefaultSchemaNamer(t, hint)
	})
	doc := &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "bdx", Version: "1", Description: "Hands issues to coding agents and sees each job through."},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	for _, e := range s.endpoints {
		doc.AddOperation(e.operation(schemas))
	}
	return doc
}

func (e endpoint) operation(schemas huma.Registry) *huma.Operation {
	asJSON := func(t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{jsonType: {Schema: schemas.Schema(t, true, e.summary)}}
	}
	success := &huma.Response{Description: "Success", Content: map[string]*huma.MediaType{e.mediaType: {}}}
	if e.out != nil {
		success.Content = asJSON(e.out)
	}
	op := &huma.Operation{
		Method: e.method, Path: pathParam.ReplaceAllString(e.path, "{$1}"), Summary: e.summary,
		Responses: map[string]*huma.Response{
			"2XX":     success,
			"default": {Description: "A refusal", Content: asJSON(reflect.TypeFor[api.ErrorEnvelope]())},
		},
	}
	for _, match := range pathParam.FindAllStringSubmatch(e.path, -1) {
		op.Parameters = append(op.Parameters, &huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	if e.public {
		op.Security = []map[string][]string{{}}
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: "x-bdx-request", In: "header", Required: true, Schema: &huma.Schema{Type: huma.TypeString, Enum: []any{"1"}},
		})
	}
	switch {
	case e.in == nil:
	case e.method == http.MethodGet:
		for _, field := range reflect.VisibleFields(e.in) {
			if name := field.Tag.Get("form"); name != "" {
				op.Parameters = append(op.Parameters, &huma.Param{Name: name, In: "query", Schema: huma.SchemaFromField(schemas, field, "")})
			}
		}
	default:
		// An empty body counts as {}, which will do if no field is required.
		op.RequestBody = &huma.RequestBody{Content: asJSON(e.in), Required: len(schemas.Schema(e.in, false, e.summary).Required) > 0}
	}
	return op
}
