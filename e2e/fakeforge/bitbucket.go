package fakeforge

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"bdx/models"
)

var bitbucketStates = map[models.PRState]string{models.PROpen: "OPEN", models.PRMerged: "MERGED", models.PRClosed: "DECLINED"}

func (f *Forge) builds(r *http.Request) []object {
	return f.checksOf(r, "SUCCESSFUL", "FAILED", func(name, result string) object {
		return object{"key": fmt.Sprintf("%x", name), "name": name, "state": result, "description": name + " says " + result}
	})
}

func (f *Forge) cloudPull(p *Pull) object {
	end := func(branch string, id int) object {
		return object{
			"branch": object{"name": branch}, "commit": object{"hash": fmt.Sprintf("%.12s", f.head(p))},
			"repository": object{"uuid": fmt.Sprintf("{%d}", id), "full_name": Repo},
		}
	}
	return object{"id": p.Number, "state": bitbucketStates[p.State], "source": end(p.Branch, p.sourceID()), "destination": end(p.Base, repoID)}
}

func (f *Forge) cloud(rs routes) {
	const repo = " /2.0/repositories/" + Repo
	// queried returns what the filter q lets a field equal.
	queried := func(r *http.Request, field string) (allowed []string) {
		for _, match := range regexp.MustCompile(regexp.QuoteMeta(field)+` ?= ?"([^"]*)"`).FindAllStringSubmatch(r.FormValue("q"), -1) {
			allowed = append(allowed, match[1])
		}
		return allowed
	}
	paged := func(r *http.Request, all []object) any {
		start, end := bounds(r, len(all), 100)
		if end < len(all) {
			return object{"values": all[start:end], "next": f.URL + r.URL.Path + "?page=next"}
		}
		return object{"values": all[start:end]}
	}
	rs.on("POST"+repo+"/pullrequests", f.create(f.cloudPull, "description", "source.branch.name", "destination.branch.name"))
	rs.on("GET"+repo+"/pullrequests", func(r *http.Request) any {
		found := f.from(cmp.Or(queried(r, "source.branch.name")...), f.cloudPull)
		states := queried(r, "state")
		return paged(r, slices.DeleteFunc(found, func(p object) bool { return states != nil && !slices.Contains(states, p["state"].(string)) }))
	})
	rs.onPull("GET"+repo+"/pullrequests/{n}", func(_ *http.Request, p *Pull) any { return f.cloudPull(p) })
	rs.onPull("GET"+repo+"/pullrequests/{n}/comments", func(r *http.Request, p *Pull) any {
		return paged(r, p.eachComment(func(id int, c comment) object {
			o := object{
				"id": id, "content": object{"raw": c.text}, "inline": object{"path": "file-1.txt", "to": 1},
				"user": object{"uuid": "{" + c.author + "}", "nickname": c.author},
			}
			if c.reply {
				o["parent"] = object{"id": id - 1}
			} else if c.resolved {
				o["resolution"] = object{}
			}
			return o
		}))
	})
	rs.on("GET"+repo+"/commit/{sha}/statuses", func(r *http.Request) any { return paged(r, f.builds(r)) })
	rs.on("GET /2.0/workspaces/acme/permissions/repositories/shop", func(r *http.Request) any {
		grants, uuid := []object{}, cmp.Or(queried(r, "user.uuid")...)
		if permission := map[string]string{Writer: "write", Reader: "read"}[strings.Trim(uuid, "{}")]; permission != "" {
			grants = append(grants, object{"permission": permission, "user": object{"uuid": uuid}})
		}
		return object{"values": grants}
	})
}

func (f *Forge) dataCenterPull(p *Pull) object {
	ref := func(branch string, id int) object {
		return object{
			"id": "refs/heads/" + branch, "displayId": branch, "latestCommit": f.head(p),
			"repository": object{"id": id, "slug": "shop", "project": object{"key": "ACME"}},
		}
	}
	return object{"id": p.Number, "state": bitbucketStates[p.State], "fromRef": ref(p.Branch, p.sourceID()), "toRef": ref(p.Base, repoID)}
}

// activities are newest first, and a reply is inside the comment that it answers.
func (p *Pull) activities() []object {
	all := []object{{"action": "OPENED"}}
	rendered := p.eachComment(func(id int, c comment) object {
		return object{"id": id, "text": c.text, "author": object{"name": c.author}, "state": "OPEN", "threadResolved": c.resolved}
	})
	for i, c := range rendered {
		if p.comments[i].reply {
			rendered[i-1]["comments"] = []object{c}
			continue
		}
		all = append(all, object{"action": "COMMENTED", "commentAction": "ADDED", "commentAnchor": object{"path": "file-1.txt", "line": 1}, "comment": c})
	}
	slices.Reverse(all)
	return all
}

func (f *Forge) dataCenter(rs routes) {
	const pulls = " /rest/api/1.0/projects/ACME/repos/shop/pull-requests"
	paged := func(r *http.Request, all []object) any {
		start, end := bounds(r, len(all), 25) // a server may give fewer than the limit asks for
		return object{"values": all[start:end], "isLastPage": end == len(all), "nextPageStart": end}
	}
	rs.on("POST"+pulls, f.create(f.dataCenterPull, "description", "fromRef.id", "toRef.id"))
	rs.on("GET"+pulls, func(r *http.Request) any {
		return paged(r, f.from(strings.TrimPrefix(r.FormValue("at"), "refs/heads/"), f.dataCenterPull))
	})
	rs.onPull("GET"+pulls+"/{n}", func(_ *http.Request, p *Pull) any { return f.dataCenterPull(p) })
	rs.onPull("GET"+pulls+"/{n}/activities", func(r *http.Request, p *Pull) any { return paged(r, p.activities()) })
	rs.on("GET /rest/build-status/1.0/commits/{sha}", func(r *http.Request) any { return paged(r, f.builds(r)) })
	rs.on("GET /rest/api/1.0/users", func(r *http.Request) any {
		users := []object{}
		for _, name := range []string{Reader, Writer} {
			if strings.Contains(name, r.FormValue("filter")) && (name == Writer || r.FormValue("permission.1") != "REPO_WRITE") {
				users = append(users, object{"name": name})
			}
		}
		return paged(r, users)
	})
}
