package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/auth"
)

const (
	callerKey = "bdx.caller"
	// serviceKey holds the caller when that is a Cloudflare Access service token.
	serviceKey = "bdx.service"
)

func caller(c *gin.Context) models.Caller { return c.MustGet(callerKey).(models.Caller) }

// authenticate admits a session or a token, and answers anyone else with 401.
func (s *Server) authenticate(c *gin.Context) {
	s.admit(c, func(err error) {
		c.Header("WWW-Authenticate", "Bearer")
		s.fail(c, err)
	})
}

// signedIn is authenticate for pages: a browser that opens one is sent to sign
// in, and back afterwards.
func (s *Server) signedIn(c *gin.Context) {
	if !opensPage(c) {
		s.authenticate(c)
		return
	}
	s.admit(c, func(error) {
		c.Redirect(http.StatusSeeOther, "/sign-in?next="+url.QueryEscape(c.Request.URL.RequestURI()))
		c.Abort()
	})
}

// admit runs the rest of the route as its caller, or calls refuse if there is
// none. A read may be a stream, so it is cut short when the caller's rights end.
func (s *Server) admit(c *gin.Context, refuse func(error)) {
	if service, ok := c.Get(serviceKey); ok {
		c.Set(callerKey, service)
		return
	}
	ctx, by, stop, err := s.Auth.Follow(c.Request.Context(), s.credentials(c))
	defer stop()
	switch {
	case models.CodeOf(err) == models.Unauthorized:
		refuse(err)
	case err != nil:
		s.fail(c, err)
	default:
		c.Set(callerKey, by)
		if reads(c.Request) {
			c.Request = c.Request.WithContext(ctx)
		}
		// Temporal's UI cannot send the header, and relies on checkOrigin.
		if by.SessionID != "" && !under(c, "/temporal") {
			s.requireIntent(c)
		}
		c.Next()
	}
}

func (s *Server) credentials(c *gin.Context) auth.Credentials {
	cookie, _ := c.Cookie(s.cookieName(c)) // empty if there is none
	return auth.Credentials{Authorization: c.GetHeader("Authorization"), Cookie: cookie}
}

func (s *Server) requireAdmin(c *gin.Context) {
	if err := caller(c).Require(models.RoleAdmin); err != nil {
		s.fail(c, err)
	}
}

// requireIntent refuses a write without a header that no other site can make a
// browser send.
func (s *Server) requireIntent(c *gin.Context) {
	if !reads(c.Request) && c.GetHeader("X-Bdx-Request") != "1" {
		s.fail(c, models.Errorf(models.Forbidden, "send the header x-bdx-request: 1"))
	}
}

// checkOrigin refuses what another site's page makes a browser send, except for
// following a link. That covers the opening of a WebSocket, which is a GET.
func (s *Server) checkOrigin() gin.HandlerFunc {
	protection := http.NewCrossOriginProtection()
	return func(c *gin.Context) {
		origin := c.GetHeader("Origin")
		if origin == "" && reads(c.Request) || origin != "" && strings.EqualFold(origin, s.Commands.Origin) {
			return
		}
		asWrite := *c.Request
		asWrite.Method = http.MethodPost
		if protection.Check(&asWrite) != nil {
			s.fail(c, models.Errorf(models.Forbidden, "the request comes from another site; if that is bdx's own address, set BDX_PUBLIC_ORIGIN to it"))
		}
	}
}

// checkAccess, once Cloudflare Access is configured, refuses whatever has not
// come through it, except for the CLI on this machine.
func (s *Server) checkAccess(c *gin.Context) {
	if s.Auth.Access == nil || isLocal(c.Request) && s.Auth.IsOwner(s.credentials(c)) {
		return
	}
	service, err := s.Auth.Access.Verify(c.Request.Context(), c.GetHeader("Cf-Access-Jwt-Assertion"))
	switch {
	case err != nil:
		s.Log.Warn("Cloudflare Access check failed", "reason", err)
		s.fail(c, models.Errorf(models.Forbidden, "access denied"))
	case service == nil:
	case !reads(c.Request) || !under(c, "/api"):
		s.fail(c, models.Errorf(models.Forbidden, "a service token may only read the API"))
	default:
		c.Set(serviceKey, *service)
	}
}

// isLocal reports whether a request comes from this machine, and not by way of
// a proxy or tunnel on it.
func isLocal(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	forwarded := slices.ContainsFunc([]string{"Cf-Connecting-Ip", "Cf-Access-Jwt-Assertion", "Forwarded", "X-Forwarded-For"},
		func(name string) bool { return r.Header.Get(name) != "" })
	return err == nil && peer.Addr().IsLoopback() && !forwarded
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// opensPage reports whether a browser is going to show the answer to a person.
func opensPage(c *gin.Context) bool {
	return reads(c.Request) && !under(c, "/api") && strings.Contains(c.GetHeader("Accept"), "text/html")
}

func under(c *gin.Context, path string) bool { return strings.HasPrefix(c.Request.URL.Path, path+"/") }
