package web

import (
	"bytes"
	"html/template"
	"net/http"
	"path"

	"github.com/gin-gonic/gin"
)

var (
	parts     = template.Must(template.New("").Funcs(funcs).ParseFS(files, "templates/parts/*.html"))
	errorPage = parse("pages/error.html")
)

// parse returns a file under templates, with the shared parts at its disposal.
func parse(file string) *template.Template {
	return template.Must(template.Must(parts.Clone()).ParseFS(files, "templates/"+file)).Lookup(path.Base(file))
}

// page makes the handler of a page: templates/pages/file over the view that
// load returns, inside the frame that load describes.
func page[V any](s *Site, file string, load func(*gin.Context, *frame) (V, error)) gin.HandlerFunc {
	body := parse("pages/" + file)
	return func(c *gin.Context) {
		var f frame
		view, err := load(c, &f)
		if err == nil && !c.Writer.Written() { // as it is after a redirect
			err = s.sendFramed(c, http.StatusOK, &f, body, view)
		}
		if err != nil {
			s.Fail(c, err)
		}
	}
}

// dialog makes the handler of templates/dialogs/file, which a page opens with
// data-dialog.
func dialog[V any](s *Site, file string, load func(*gin.Context) (V, error)) gin.HandlerFunc {
	body := parse("dialogs/" + file)
	return func(c *gin.Context) {
		view, err := load(c)
		if err == nil {
			err = send(c, http.StatusOK, body, view)
		}
		if err != nil {
			s.Fail(c, err)
		}
	}
}

type errorView struct {
	Title   string
	Message string
}

// Fail answers with a page that says what went wrong.
func (s *Site) Fail(c *gin.Context, err error) {
	c.Abort()
	status, shown := s.Explain(c, err)
	view := errorView{Title: http.StatusText(status), Message: shown.Message}
	if s.sendFramed(c, status, &frame{Title: view.Title}, errorPage, view) != nil {
		c.String(status, "%s\n", shown.Message)
	}
}

func (s *Site) sendFramed(c *gin.Context, status int, f *frame, body *template.Template, view any) error {
	var content bytes.Buffer
	if err := body.Execute(&content, view); err != nil {
		return err
	}
	layout, err := s.layout(c, f, template.HTML(content.String()))
	if err != nil {
		return err
	}
	return send(c, status, body.Lookup("layout"), layout)
}

func send(c *gin.Context, status int, t *template.Template, view any) error {
	var out bytes.Buffer
	if err := t.Execute(&out, view); err != nil {
		return err
	}
	c.Data(status, "text/html; charset=utf-8", out.Bytes())
	return nil
}
