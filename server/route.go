package server

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/gin-gonic/gin"
)

// endpoint is what the OpenAPI document says of a route.
type endpoint struct {
	method, path, summary string
	// in is the type of a GET's query or of another method's body; nil for none.
	in reflect.Type
	// out is the type of a JSON answer; nil if the answer has mediaType instead.
	out       reflect.Type
	mediaType string
	// public marks a route that needs no session or token.
	public bool
}

// route adds an API route, such as "GET /missions", that answers with what f returns.
func route[Out any](s *Server, r *gin.RouterGroup, pattern, summary string, f func(*gin.Context) (Out, error)) {
	s.handle(r, pattern, endpoint{summary: summary, out: reflect.TypeFor[Out]()}, answer(s, f))
}

// routeWith is route, for one that takes a query (GET) or a JSON body (the rest).
func routeWith[In, Out any](s *Server, r *gin.RouterGroup, pattern, summary string, f func(*gin.Context, In) (Out, error)) {
	read := readJSON[In]
	if strings.HasPrefix(pattern, http.MethodGet) {
		read = readQuery[In]
	}
	e := endpoint{summary: summary, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out]()}
	s.handle(r, pattern, e, answer(s, func(c *gin.Context) (out Out, err error) {
		in, err := read(c)
		if err != nil {
			return out, err
		}
		return f(c, in)
	}))
}

// handle adds an API route and its entry in the OpenAPI document. A JSON route
// that answers GET answers HEAD too.
func (s *Server) handle(r *gin.RouterGroup, pattern string, e endpoint, handler gin.HandlerFunc) {
	method, path, _ := strings.Cut(pattern, " ")
	e.method, e.path = method, r.BasePath()+path
	e.public = r == s.public
	s.endpoints = append(s.endpoints, e)
	r.Handle(method, path, handler)
	if method == http.MethodGet && e.out != nil {
		r.HEAD(path, handler)
	}
}
