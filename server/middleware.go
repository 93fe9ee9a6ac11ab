package server

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"bdx/models"
)

// contentPolicy lets a page load only bdx's own files, and be framed by nothing.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
	"connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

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
	c.Header("Content-Security-Policy", contentPolicy)
	c.Header("X-Frame-Options", "DENY")
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cross-Origin-Opener-Policy", "same-origin")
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

// limitRate gives each caller a minute's worth of calls, refilled evenly.
func (s *Server) limitRate() gin.HandlerFunc {
	perMinute := s.Config.RateLimitPerMin
	var limiters sync.Map // a caller's name to *rate.Limiter
	return func(c *gin.Context) {
		if perMinute == 0 {
			return
		}
		limiter, _ := limiters.LoadOrStore(caller(c).Name, rate.NewLimiter(rate.Limit(perMinute)/60, perMinute))
		if !limiter.(*rate.Limiter).AllowN(time.Now(), min(s.Commands.Servers(), perMinute)) {
			c.Header("Retry-After", fmt.Sprint((60+perMinute-1)/perMinute))
			s.fail(c, models.Errorf(models.RateLimited, "more than %d calls a minute; slow down, or raise BDX_RATE_LIMIT_PER_MIN", perMinute))
		}
	}
}
