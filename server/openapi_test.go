package server_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// document is the OpenAPI document as served, read by a validator other than
// the library that wrote it.
type document struct {
	Paths map[string]map[string]struct {
		Parameters []struct{ Name, In string }
		Responses  map[string]struct {
			Content map[string]struct{ Schema json.RawMessage }
		}
	}

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

func readDocument(s *site) *document {
	text := s.call(http.StatusOK, http.MethodGet, "/api/openapi.json", "")
	doc := &document{compiler: jsonschema.NewCompiler()}
	require.NoError(s, json.Unmarshal([]byte(text), doc))
	whole, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(s, err)
	doc.compiler.AssertFormat()
	require.NoError(s, doc.compiler.AddResource("urn:bdx", whole))
	return doc
}

// check holds an exchange against what the document says of its route.
func (d *document) check(t *testing.T, route gin.RouteInfo, body string, w *httptest.ResponseRecorder) {
	path, method := pathParam.ReplaceAllString(route.Path, "{$1}"), strings.ToLower(route.Method)
	operation, described := d.Paths[path][method]
	require.True(t, described, "the OpenAPI document lacks this route; add it with route, routeWith or handle")
	outcome := "default"
	if w.Code/100 == 2 {
		outcome = "2XX"
		if body != "" {
			assert.NoError(t, d.validate(body, path, method, "requestBody"), "the request")
		}
	}
	mediaType, _, _ := strings.Cut(w.Header().Get("Content-Type"), ";")
	content, described := operation.Responses[outcome].Content[mediaType]
	assert.True(t, described, "a %d answer of type %q is not in the OpenAPI document", w.Code, mediaType)
	if content.Schema != nil {
		assert.NoError(t, d.validate(w.Body.String(), path, method, "responses", outcome), w.Body.String())
	}
}

// validate checks JSON against the schema at a place under "paths".
func (d *document) validate(text string, place ...string) error {
	pointer := "urn:bdx#/paths"
	for _, step := range append(place, "content", "application/json", "schema") {
		pointer += "/" + url.PathEscape(strings.ReplaceAll(step, "/", "~1"))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	schema, err := d.compiler.Compile(pointer)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func TestOpenAPIDocumentIsExact(t *testing.T) {
	doc := readDocument(newSite(t))
	for answer, valid := range map[string]bool{`{"ok":true}`: true, `{}`: false, `{"ok":1}`: false, `{"ok":true,"more":1}`: false} {
		err := doc.validate(answer, "/api/auth/sign-out", "post", "responses", "2XX")
		assert.Equal(t, valid, err == nil, "%s: %v", answer, err)
	}
	assert.Subset(t, doc.Paths["/api/projects/{id}/issues"]["get"].Parameters,
		[]struct{ Name, In string }{{"id", "path"}, {"include_closed", "query"}})
}
