package fakeforge

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

// object is a host's JSON. It shares no type with the adapters, so that a
// mistake in theirs is not made here too.
type object = map[string]any

type routes struct {
	mux *http.ServeMux
	f   *Forge
}

// on serves a route under the forge's lock. An answer of nil is a 404, and an
// error a 422.
func (rs routes) on(pattern string, answer func(*http.Request) any) {
	rs.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		rs.f.mu.Lock()
		defer rs.f.mu.Unlock()
		body := answer(r)
		if err, refused := body.(error); refused {
			w.WriteHeader(http.StatusUnprocessableEntity)
			body = object{"message": err.Error()}
		} else if body == nil {
			w.WriteHeader(http.StatusNotFound)
			body = object{"message": "Not Found"}
		}
		_ = json.NewEncoder(w).Encode(body)
	})
}

// onPull serves a route about the pull request {n}.
func (rs routes) onPull(pattern string, answer func(*http.Request, *Pull) any) {
	rs.on(pattern, func(r *http.Request) any {
		if n, _ := strconv.Atoi(r.PathValue("n")); n >= 1 && n <= len(rs.f.pulls) {
			return answer(r, rs.f.pulls[n-1])
		}
		return nil
	})
}

// create opens a pull request from the fields at the dotted paths of the body.
func (f *Forge) create(render func(*Pull) object, body, branch, base string) func(*http.Request) any {
	return func(r *http.Request) any {
		var sent any
		if err := json.NewDecoder(r.Body).Decode(&sent); err != nil {
			return err
		}
		field := func(path string) string {
			at := sent
			for key := range strings.SplitSeq(path, ".") {
				parent, _ := at.(object)
				at = parent[key]
			}
			text, _ := at.(string)
			return text
		}
		name := func(path string) string { return strings.TrimPrefix(field(path), "refs/heads/") }
		p, err := f.open(Pull{Title: field("title"), Body: field(body), Branch: name(branch), Base: name(base)})
		if err != nil {
			return err
		}
		return render(p)
	}
}

// from renders the pull requests of a branch's name, forks included.
func (f *Forge) from(branch string, render func(*Pull) object) []object {
	found := []object{}
	for _, p := range f.pulls {
		if p.Branch == branch {
			found = append(found, render(p))
		}
	}
	return found
}

// checksOf renders the checks of the commit {sha} or head_sha, which may be abbreviated.
func (f *Forge) checksOf(r *http.Request, passed, failed string, render func(name, result string) object) []object {
	found := []object{}
	for _, c := range f.checks {
		if strings.HasPrefix(c.commit, cmp.Or(r.PathValue("sha"), r.FormValue("head_sha"))) {
			found = append(found, render(c.name, map[bool]string{true: passed, false: failed}[c.passed]))
		}
	}
	return found
}

func (p *Pull) eachComment(render func(id int, c comment) object) []object {
	found := []object{}
	for i, c := range p.comments {
		found = append(found, render(p.Number*1000+i, c))
	}
	return found
}

// page cuts out the page that a request asks for, of 20 items unless it names
// a size, and 100 at most.
func page(r *http.Request, all []object) []object {
	start, end := bounds(r, len(all), 100)
	return all[start:end]
}

func bounds(r *http.Request, total, most int) (start, end int) {
	number := func(name string) int {
		n, _ := strconv.Atoi(r.FormValue(name))
		return n
	}
	size := min(cmp.Or(number("per_page"), number("pagelen"), number("limit"), 20), most)
	start = min(number("start")+max(number("page")-1, 0)*size, total)
	return start, min(start+size, total)
}
