package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
	"bdx/server/auth"
)

const auditPage = 50

// Every change to people, sessions and tokens is audited.
var accessTopics = []store.Topic{store.TopicAudit}

type accountView struct {
	api.Account
	api.ChatLinks
	MinPassword int
}

type auditView struct {
	api.AuditLog
	// Newer and Older are the offsets of the pages on either side.
	Newer, Older int
}

// IsMission reports whether an entry's target has a page.
func (auditView) IsMission(target string) bool { return models.IsMissionID(target) }

func (s *Site) accessRoutes(public, signedIn gin.IRouter) {
	public.GET("/sign-in", page(s, "sign-in.html", func(c *gin.Context, f *frame) (string, error) {
		f.Title = "Sign in"
		return localPath(c.Query("next")), nil
	}))
	public.GET("/welcome", page(s, "welcome.html", func(_ *gin.Context, f *frame) (accountView, error) {
		f.Title, f.Scripts = "Welcome", []string{"js/welcome.js"}
		return accountView{MinPassword: auth.MinPassword}, nil
	}))
	signedIn.GET("/account", page(s, "account.html", func(c *gin.Context, f *frame) (accountView, error) {
		f.Title, f.Topics = "Account", accessTopics
		account, err := s.Commands.Account(c.Request.Context(), s.Caller(c))
		links, linksErr := s.Commands.ChatLinks(c.Request.Context(), s.Caller(c))
		return accountView{Account: account, ChatLinks: links, MinPassword: auth.MinPassword}, cmp.Or(err, linksErr)
	}))
	signedIn.GET("/console/users", page(s, "users.html", func(c *gin.Context, f *frame) (api.Users, error) {
		f.Title, f.Topics = "People", accessTopics
		return s.Commands.Users(c.Request.Context(), s.Caller(c))
	}))
	signedIn.GET("/console/tokens", page(s, "tokens.html", func(c *gin.Context, f *frame) (api.Tokens, error) {
		f.Title, f.Topics = "API tokens", accessTopics
		return s.Commands.Tokens(c.Request.Context(), s.Caller(c))
	}))
	signedIn.GET("/console/audit", page(s, "audit.html", s.auditLog))
}

func (s *Site) auditLog(c *gin.Context, f *frame) (auditView, error) {
	f.Title, f.Topics = "Audit log", accessTopics
	offset, err := strconv.Atoi(c.DefaultQuery("offset", "0"))
	if err != nil {
		return auditView{}, models.Errorf(models.BadRequest, "offset must be a number")
	}
	log, err := s.Commands.AuditLog(c.Request.Context(), s.Caller(c), api.Page{Offset: offset, Limit: auditPage})
	return auditView{AuditLog: log, Newer: max(0, offset-auditPage), Older: offset + len(log.Entries)}, err
}

// localPath returns next if it is a place on this site, and otherwise Home.
func localPath(next string) string {
	u, err := url.Parse(next)
	if err != nil || u.Host != "" {
		return "/"
	}
	path := u.RequestURI() // which escapes a backslash, as browsers read one as a slash
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") {
		return "/"
	}
	return path
}
