package server

import (
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"bdx/server/api"
	"bdx/server/command"
)

var done = api.Done{OK: true}

// signInRoutes are for those who have no session yet.
func (s *Server) signInRoutes(r *gin.RouterGroup) {
	routeWith(s, r, "POST /sign-in", "Sign in with a password", func(c *gin.Context, in api.SignIn) (api.Account, error) {
		return s.keepSession(c)(s.Commands.SignIn(c.Request.Context(), visitor(c), in))
	})
	routeWith(s, r, "POST /link", "Say what a sign-in link is for", func(c *gin.Context, in api.LinkSecret) (api.Link, error) {
		return s.Commands.InspectLink(c.Request.Context(), visitor(c), in.Secret)
	})
	routeWith(s, r, "POST /redeem", "Sign in with a link", func(c *gin.Context, in api.Redemption) (api.Account, error) {
		return s.keepSession(c)(s.Commands.RedeemLink(c.Request.Context(), visitor(c), in))
	})
}

func (s *Server) accessRoutes(r *gin.RouterGroup) {
	route(s, r, "GET /account", "Describe the caller", func(c *gin.Context) (api.Account, error) {
		return s.Commands.Account(c.Request.Context(), caller(c))
	})
	routeWith(s, r, "PUT /account/password", "Change your password", func(c *gin.Context, in api.PasswordChange) (api.Done, error) {
		return done, s.Commands.ChangePassword(c.Request.Context(), caller(c), in)
	})
	route(s, r, "DELETE /account/sessions/:sessionId", "End one of your sessions", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.EndSession(c.Request.Context(), caller(c), c.Param("sessionId"))
	})
	route(s, r, "POST /auth/sign-out", "End this session", func(c *gin.Context) (api.Done, error) {
		err := s.Commands.EndSession(c.Request.Context(), caller(c), caller(c).SessionID)
		if err == nil {
			s.setCookie(c, "", -1)
		}
		return done, err
	})

	console := r.Group("/console", s.requireAdmin)
	route(s, console, "GET /users", "List people and invitations", func(c *gin.Context) (api.Users, error) {
		return s.Commands.Users(c.Request.Context(), caller(c))
	})
	routeWith(s, console, "PUT /users/:name/role", "Change someone's role", func(c *gin.Context, in api.RoleInput) (api.User, error) {
		return s.Commands.SetRole(c.Request.Context(), caller(c), c.Param("name"), in.Role)
	})
	route(s, console, "DELETE /users/:name", "Remove someone", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.RemoveUser(c.Request.Context(), caller(c), c.Param("name"))
	})
	routeWith(s, console, "POST /invitations", "Invite someone", func(c *gin.Context, in api.RoleInput) (api.Link, error) {
		return s.Commands.Invite(c.Request.Context(), caller(c), in.Role)
	})
	route(s, console, "DELETE /invitations/:linkId", "Withdraw an invitation", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.WithdrawInvitation(c.Request.Context(), caller(c), c.Param("linkId"))
	})
	routeWith(s, console, "POST /links", "Make a link that sets a password", func(c *gin.Context, in api.LinkInput) (api.Link, error) {
		return s.Commands.SignInLink(c.Request.Context(), caller(c), in.Name)
	})
	route(s, console, "GET /tokens", "List API tokens", func(c *gin.Context) (api.Tokens, error) {
		return s.Commands.Tokens(c.Request.Context(), caller(c))
	})
	routeWith(s, console, "POST /tokens", "Mint an API token", func(c *gin.Context, in api.TokenInput) (api.NewToken, error) {
		return s.Commands.MintToken(c.Request.Context(), caller(c), in)
	})
	route(s, console, "DELETE /tokens/:name", "Revoke an API token", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.RevokeToken(c.Request.Context(), caller(c), c.Param("name"))
	})
	routeWith(s, console, "GET /audit", "Read the audit log", func(c *gin.Context, page api.Page) (api.AuditLog, error) {
		return s.Commands.AuditLog(c.Request.Context(), caller(c), page)
	})
}

func visitor(c *gin.Context) command.Visitor {
	return command.Visitor{Address: c.ClientIP(), Browser: c.Request.UserAgent()}
}

// keepSession returns a function that gives the browser a sign-in's cookie.
func (s *Server) keepSession(c *gin.Context) func(command.SignedIn, error) (api.Account, error) {
	return func(in command.SignedIn, err error) (api.Account, error) {
		if err == nil {
			s.setCookie(c, in.Secret, int(command.SessionLife.Seconds()))
		}
		return in.Account, err
	}
}

func (s *Server) setCookie(c *gin.Context, value string, maxAge int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: s.cookieName(c), Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: s.Commands.Secure(), SameSite: http.SameSiteLaxMode,
	})
}

// cookieName includes the port, as browsers share cookies among a host's ports.
// Under https its prefix keeps neighbouring subdomains from setting it.
func (s *Server) cookieName(c *gin.Context) string {
	name := "bdx_session"
	if port := (&url.URL{Host: c.Request.Host}).Port(); port != "" {
		name += "_" + port
	}
	if s.Commands.Secure() {
		name = "__Host-" + name
	}
	return name
}
