package web

import (
	"net/url"
	"strconv"

	"github.com/gin-gonic/gin"

	"bdx/models"
)

// readQuery decodes the query string by its form tags.
func readQuery[T any](c *gin.Context) (query T, err error) {
	if c.ShouldBindQuery(&query) != nil {
		return query, models.Errorf(models.BadRequest, "the address has a parameter that cannot be read")
	}
	return query, nil
}

// urlWith returns the page's own address with some parameters changed, given as
// names and values in turn. An empty value removes the parameter.
func urlWith(page *url.URL, changes ...string) string {
	query := page.Query()
	for i := 0; i < len(changes); i += 2 {
		if query.Del(changes[i]); changes[i+1] != "" {
			query.Set(changes[i], changes[i+1])
		}
	}
	return (&url.URL{Path: page.Path, RawQuery: query.Encode()}).String()
}

// pager says which stretch of a list is shown, and leads to the rest.
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

func newPager(c *gin.Context, offset, limit, total int) pager {
	p := pager{First: min(offset+1, total), Last: min(offset+limit, total), Total: total}
	if offset > 0 {
		p.Previous = urlWith(c.Request.URL, "offset", strconv.Itoa(max(min(offset, total)-limit, 0)))
	}
	if p.Last < total {
		p.Next = urlWith(c.Request.URL, "offset", strconv.Itoa(p.Last))
	}
	return p
}
