package fakeforge

import (
	"net/http"
	"slices"
	"strings"

	"bdx/e2e/harness"
	"bdx/models"
)

func (f *Forge) mergeRequest(p *Pull) object {
	state := map[models.PRState]string{models.PROpen: "opened", models.PRMerged: "merged", models.PRClosed: "closed"}[p.State]
	return object{
		"id": 9000 + p.Number, "iid": p.Number, "state": state, "sha": f.head(p),
		"source_branch": p.Branch, "source_project_id": p.sourceID(), "target_project_id": repoID,
	}
}

func (f *Forge) gitLab(rs routes) {
	const project = " /api/v4/projects/acme%2Fshop"
	rs.on("POST"+project+"/merge_requests", f.create(f.mergeRequest, "description", "source_branch", "target_branch"))
	rs.on("GET"+project+"/merge_requests", func(r *http.Request) any { return f.from(r.FormValue("source_branch"), f.mergeRequest) })
	rs.onPull("GET"+project+"/merge_requests/{n}", func(_ *http.Request, p *Pull) any {
		o := f.mergeRequest(p)
		if n := len(f.checks); n > 0 { // the latest, even if the branch has moved since
			o["head_pipeline"] = object{"sha": f.checks[n-1].commit}
		}
		return o
	})
	rs.on("GET"+project+"/repository/commits/{sha}", func(r *http.Request) any {
		parents, err := harness.Git(f.Dir, "rev-parse", r.PathValue("sha")+"^@")
		if err != nil {
			return nil
		}
		return object{"parent_ids": strings.Fields(parents)}
	})
	rs.onPull("GET"+project+"/merge_requests/{n}/notes", func(r *http.Request, p *Pull) any {
		notes := p.eachComment(func(id int, c comment) object {
			author := object{"id": map[string]int{Writer: 1, Reader: 2}[c.author], "username": c.author}
			return object{"id": id, "body": c.text, "author": author, "resolved": c.resolved, "position": object{"new_path": "file-1.txt", "new_line": 1}}
		})
		if r.FormValue("sort") != "asc" {
			slices.Reverse(notes)
		}
		return page(r, append(notes, object{"id": 1, "body": "added 1 commit", "system": true, "author": object{"id": 1, "username": Writer}}))
	})
	rs.on("GET"+project+"/repository/commits/{sha}/statuses", func(r *http.Request) any {
		return page(r, f.checksOf(r, "success", "failed", func(name, result string) object {
			return object{"name": name, "status": result, "description": name + " says " + result}
		}))
	})
	rs.on("GET"+project+"/members/all/{id}", func(r *http.Request) any {
		return map[string]any{"1": object{"access_level": 30}, "2": object{"access_level": 20}}[r.PathValue("id")]
	})
}
