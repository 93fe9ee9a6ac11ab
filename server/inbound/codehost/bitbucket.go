package codehost

import (
	"net/http"
	"strconv"

	"bdx/models"
)

// bitbucketEvents holds the events of Cloud, then those of Data Center.
var bitbucketEvents = map[string]models.PRState{
	"pullrequest:fulfilled": models.PRMerged, "pullrequest:rejected": models.PRClosed, "pullrequest:comment_created": "",
	"pr:merged": models.PRMerged, "pr:declined": models.PRClosed, "pr:deleted": models.PRClosed, "pr:comment:added": "",
}

func parseBitbucket(header http.Header, body []byte) ([]models.PullRequestEvent, error) {
	state, wanted := bitbucketEvents[header.Get("X-Event-Key")]
	if !wanted {
		return nil, nil
	}
	// Cloud says pullrequest and Data Center pullRequest; decoding ignores case.
	var payload struct {
		PullRequest struct {
			ID                  int
			Source, Destination struct {
				Repository struct {
					UUID     string
					FullName string `json:"full_name"`
				}
			}
			FromRef, ToRef struct {
				Repository struct {
					ID      int64
					Slug    string
					Project struct{ Key string }
				}
			}
		}
	}
	if err := decode(body, &payload); err != nil {
		return nil, err
	}
	p := payload.PullRequest
	if p.ID == 0 || p.Source.Repository.UUID != p.Destination.Repository.UUID || p.FromRef.Repository.ID != p.ToRef.Repository.ID {
		return nil, nil
	}
	e := models.PullRequestEvent{Repo: p.Destination.Repository.FullName, RepoID: p.Destination.Repository.UUID, Number: p.ID, State: state}
	if to := p.ToRef.Repository; to.ID != 0 {
		e.Repo, e.RepoID = to.Project.Key+"/"+to.Slug, strconv.FormatInt(to.ID, 10)
	}
	return []models.PullRequestEvent{e}, nil
}
