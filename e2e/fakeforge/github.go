package fakeforge

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"bdx/models"
)

func (f *Forge) gitHubPull(p *Pull) object {
	o := object{
		"number": p.Number, "state": "open", "merged": p.State == models.PRMerged, "merged_at": nil, "merge_commit_sha": f.head(p),
		"head": object{"ref": p.Branch, "sha": f.head(p), "repo": object{"id": p.sourceID()}},
		"base": object{"ref": p.Base, "repo": object{"id": repoID}},
	}
	if p.State.Ended() {
		o["state"] = "closed"
	}
	if p.State == models.PRMerged {
		o["merged_at"] = "2026-01-02T03:04:05Z"
	}
	return o
}

func (f *Forge) gitHub(rs routes) {
	const repo = " /api/v3/repos/" + Repo
	none := func(*http.Request, *Pull) any { return []object{} }
	rs.on("POST"+repo+"/pulls", f.create(f.gitHubPull, "body", "head", "base"))
	rs.on("GET"+repo+"/pulls", func(r *http.Request) any {
		return f.from(strings.TrimPrefix(r.FormValue("head"), "acme:"), f.gitHubPull)
	})
	rs.onPull("GET"+repo+"/pulls/{n}", func(_ *http.Request, p *Pull) any { return f.gitHubPull(p) })
	rs.onPull("GET"+repo+"/issues/{n}/comments", none)
	rs.onPull("GET"+repo+"/pulls/{n}/reviews", func(*http.Request, *Pull) any {
		return []object{{"id": 1, "state": "APPROVED", "body": "Looks good.", "user": object{"login": Writer}}}
	})
	rs.onPull("GET"+repo+"/pulls/{n}/comments", func(r *http.Request, p *Pull) any {
		return page(r, p.eachComment(func(id int, c comment) object {
			o := object{
				"id": id, "node_id": nodeID(id), "body": c.text, "path": "file-1.txt", "line": 1,
				"user": object{"login": c.author}, "author_association": "MEMBER",
			}
			if c.reply {
				o["in_reply_to_id"] = id - 1
			}
			return o
		}))
	})
	rs.on("POST /api/graphql", f.reviewThreads)
	rs.on("GET"+repo+"/actions/runs", func(r *http.Request) any {
		return object{"workflow_runs": page(r, f.checksOf(r, "success", "failure", func(name, result string) object {
			return object{"name": name, "conclusion": result}
		}))}
	})
	rs.on("GET"+repo+"/commits/{sha}/status", func(*http.Request) any { return object{"statuses": []object{}} })
	rs.on("GET"+repo+"/commits/{sha}/check-runs", func(r *http.Request) any {
		return object{"check_runs": page(r, f.checksOf(r, "success", "failure", func(name, result string) object {
			return object{"name": name, "conclusion": result, "output": object{"title": name + " says " + result, "summary": nil}}
		}))}
	})
	rs.on("GET"+repo+"/collaborators/{user}/permission", func(r *http.Request) any {
		return map[string]any{Writer: object{"permission": "write"}, Reader: object{"permission": "read"}}[r.PathValue("user")]
	})
}

func nodeID(comment int) string { return fmt.Sprint("PRRC_", comment) }

// reviewThreads answers the one GraphQL query that bdx makes, without parsing it.
func (f *Forge) reviewThreads(r *http.Request) any {
	var sent struct {
		Variables struct {
			Owner, Name, After string
			Number             int
		}
	}
	err := json.NewDecoder(r.Body).Decode(&sent)
	asked := sent.Variables
	if err != nil || asked.Owner+"/"+asked.Name != Repo || asked.Number < 1 || asked.Number > len(f.pulls) {
		return object{"errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a PullRequest"}}}
	}
	threads := slices.DeleteFunc(f.pulls[asked.Number-1].eachComment(func(id int, c comment) object {
		if c.reply {
			return nil
		}
		return object{"isResolved": c.resolved, "comments": object{"nodes": []object{{"id": nodeID(id)}}}}
	}), func(thread object) bool { return thread == nil })
	start, _ := strconv.Atoi(asked.After) // 0 if absent
	end := min(start+50, len(threads))
	found := object{"nodes": threads[start:end], "pageInfo": object{"hasNextPage": end < len(threads), "endCursor": strconv.Itoa(end)}}
	return object{"data": object{"repository": object{"pullRequest": object{"reviewThreads": found}}}}
}
