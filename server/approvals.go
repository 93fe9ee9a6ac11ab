package server

import (
	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

func (s *Server) approvalRoutes(r *gin.RouterGroup) {
	route(s, r, "GET /approvals", "List what waits for approval", func(c *gin.Context) (api.Approvals, error) {
		approvals, err := s.Commands.Approvals(c.Request.Context(), caller(c))
		return api.Approvals{Approvals: approvals}, err
	})
	for action, approve := range map[string]bool{"approve": true, "deny": false} {
		route(s, r, "POST /approvals/:approvalId/"+action, "Answer an approval: "+action, func(c *gin.Context) (api.ApprovalEnvelope, error) {
			approval, err := s.Commands.Decide(c.Request.Context(), caller(c), c.Param("approvalId"), approve)
			return api.ApprovalEnvelope{Approval: approval}, err
		})
	}
}
