package server

import (
	"context"
	"fmt"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/gin-gonic/gin"

	"bdx/models"
)

// checkTimeout bounds each check of /readyz.
const checkTimeout = 2 * time.Second

// Check is one thing that must work for a mission to be accepted and launched.
type Check struct {
	Name string
	Run  func(context.Context) error
}

// Probes returns the routes that every process has, which are all of a
// worker's: /healthz, /readyz, /metrics and the profiles.
func (s *Server) Probes() *gin.Engine {
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	if err := r.SetTrustedProxies(s.Config.TrustedProxies); err != nil {
		s.Log.Error("BDX_TRUSTED_PROXIES is used only as far as its first bad entry", "error", err)
	}
	r.Use(s.recover, commonHeaders)
	r.GET("/healthz", s.healthz)
	r.GET("/readyz", s.readyz)

	r.Use(s.checkHost(), s.checkAccess, s.checkOrigin())
	r.GET("/metrics", s.authenticate, gin.WrapH(s.Metrics))
	profiles := r.Group("/debug/pprof", s.authenticate, s.requireAdmin)
	profiles.GET("/profile", gin.WrapF(pprof.Profile))
	profiles.GET("/heap", gin.WrapH(pprof.Handler("heap")))
	profiles.GET("/goroutine", gin.WrapH(pprof.Handler("goroutine")))
	return r
}

func (s *Server) healthz(c *gin.Context) {
	if !s.Ready() {
		s.fail(c, models.Errorf(models.Unavailable, "bdx is still reading its linked folders"))
		return
	}
	c.String(http.StatusOK, "ok\n")
}

// readyz is open to anyone, so it names what fails and never says why.
func (s *Server) readyz(c *gin.Context) {
	status, report := http.StatusOK, ""
	for _, check := range s.Checks {
		ctx, cancel := context.WithTimeout(c.Request.Context(), checkTimeout)
		verdict := "ok"
		if check.Run(ctx) != nil {
			status, verdict = http.StatusServiceUnavailable, "failing"
		}
		cancel()
		report += fmt.Sprintf("%s: %s\n", check.Name, verdict)
	}
	c.String(status, report)
}
