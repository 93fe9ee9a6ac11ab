package server

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"bdx/models"
)

const callerKey = "bdx.caller"

func (s *Server) recover(c *gin.Context) {
	defer func() {
		switch p := recover(); p {
		case nil:
		case http.ErrAbortHandler:
			panic(p)
		default:
			s.fail(c, fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
		}
	}()
	c.Next()
}

func commonHeaders(c *gin.Context) {
	c.Header("Cache-Control", "no-store")
	c.Header("X-Content-Type-Options", "nosniff")
}

// checkHost refuses host names that were not configured, which is what a page
// that rebinds its DNS to this machine would send. An address cannot be rebound.
func (s *Server) checkHost() gin.HandlerFunc {
	hostname := func(hostport string) string { return strings.ToLower((&url.URL{Host: hostport}).Hostname()) }
	allowed := map[string]bool{"localhost": true, hostname(s.Config.Listen): true}
	if origin, err := url.Parse(s.Config.PublicOrigin); err == nil {
		allowed[hostname(origin.Host)] = true
	}
	for _, host := range s.Config.AllowedHosts {
		allowed[hostname(host)] = true
	}
	return func(c *gin.Context) {
		if host := hostname(c.Request.Host); !allowed[host] && net.ParseIP(host) == nil {
			s.fail(c, models.Errorf(models.Forbidden, "host %.80q is not allowed; add it to BDX_ALLOWED_HOSTS", host))
		}
	}
}

func (s *Server) authenticate(c *gin.Context) {
	by, err := s.Auth.Identify(c.Request)
	if err != nil {
		c.Header("WWW-Authenticate", "Bearer")
		s.fail(c, err)
		return
	}
	c.Set(callerKey, by)
}

func (s *Server) requireAdmin(c *gin.Context) {
	if err := caller(c).Require(models.RoleAdmin); err != nil {
		s.fail(c, err)
	}
}

func caller(c *gin.Context) models.Caller { return c.MustGet(callerKey).(models.Caller) }

// limitRate gives each caller a minute's worth of calls, refilled evenly.
func (s *Server) limitRate() gin.HandlerFunc {
	perMinute := s.Config.RateLimitPerMin
	var limiters sync.Map // models.Caller to *rate.Limiter
	return func(c *gin.Context) {
		if perMinute == 0 {
			return
		}
		limiter, _ := limiters.LoadOrStore(caller(c), rate.NewLimiter(rate.Limit(perMinute)/60, perMinute))
		if !limiter.(*rate.Limiter).Allow() {
			c.Header("Retry-After", fmt.Sprint((60+perMinute-1)/perMinute))
			s.fail(c, models.Errorf(models.RateLimited, "more than %d calls a minute; slow down, or raise BDX_RATE_LIMIT_PER_MIN", perMinute))
		}
	}
}
