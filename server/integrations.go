package server

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

func (s *Server) integrationRoutes(r *gin.RouterGroup) {
	r = r.Group("/console", s.requireAdmin)
	integrations := func(c *gin.Context) (api.Integrations, error) {
		return s.Commands.Integrations(c.Request.Context(), caller(c))
	}
	route(s, r, "GET /integrations", "Show the channels, the digest and the latest deliveries", integrations)
	routeWith(s, r, "PUT /digest", "Set when the digest is sent", func(c *gin.Context, plan models.DigestPlan) (models.DigestPlan, error) {
		return s.Commands.SetDigestPlan(c.Request.Context(), caller(c), plan)
	})

	routeWith(s, r, "POST /channels", "Add a channel", s.saveChannel)
	routeWith(s, r, "PUT /channels/:channelId", "Replace a channel", s.saveChannel)
	route(s, r, "DELETE /channels/:channelId", "Remove a channel", func(c *gin.Context) (api.ChannelEnvelope, error) {
		channel, err := s.Commands.RemoveChannel(c.Request.Context(), caller(c), c.Param("channelId"))
		return api.ChannelEnvelope{Channel: channel}, err
	})
	route(s, r, "POST /channels/:channelId/test", "Send a test message", func(c *gin.Context) (api.ChannelEnvelope, error) {
		channel, err := s.Commands.TestChannel(c.Request.Context(), caller(c), c.Param("channelId"))
		return api.ChannelEnvelope{Channel: channel}, err
	})

	route(s, r, "POST /deliveries/resend", "Resend every failed delivery", func(c *gin.Context) (api.Integrations, error) {
		if err := s.Commands.ResendAll(c.Request.Context(), caller(c)); err != nil {
			return api.Integrations{}, err
		}
		return integrations(c)
	})
	route(s, r, "POST /deliveries/:deliveryId/resend", "Resend a failed delivery", func(c *gin.Context) (api.DeliveryEnvelope, error) {
		d, err := s.Commands.Resend(c.Request.Context(), caller(c), c.Param("deliveryId"))
		return api.DeliveryEnvelope{Delivery: d}, err
	})
	route(s, r, "POST /deliveries/:deliveryId/dismiss", "Give up on a failed delivery", func(c *gin.Context) (api.DeliveryEnvelope, error) {
		d, err := s.Commands.DismissDelivery(c.Request.Context(), caller(c), c.Param("deliveryId"))
		return api.DeliveryEnvelope{Delivery: d}, err
	})

	routeWith(s, r, "PUT /secrets/:name", "Save a secret, which cannot be read back", func(c *gin.Context, in api.SecretInput) (api.SecretState, error) {
		if strings.TrimSpace(in.Value) == "" {
			return api.SecretState{}, models.Errorf(models.BadRequest, "value must not be empty")
		}
		return s.Commands.SetSecret(c.Request.Context(), caller(c), c.Param("name"), in.Value)
	})
	route(s, r, "DELETE /secrets/:name", "Delete a saved secret", func(c *gin.Context) (api.SecretState, error) {
		return s.Commands.SetSecret(c.Request.Context(), caller(c), c.Param("name"), "")
	})
}

func (s *Server) saveChannel(c *gin.Context, in api.ChannelInput) (api.ChannelEnvelope, error) {
	id := c.Param("channelId")
	channel, err := s.Commands.SaveChannel(c.Request.Context(), caller(c), id, in)
	if id == "" {
		c.Status(http.StatusCreated)
	}
	return api.ChannelEnvelope{Channel: channel}, err
}
