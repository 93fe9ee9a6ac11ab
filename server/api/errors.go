package api

import (
	"net/http"

	"bdx/models"
)

var httpStatus = map[models.Code]int{
	models.BadRequest:   http.StatusBadRequest,
	models.Unauthorized: http.StatusUnauthorized,
	models.Forbidden:    http.StatusForbidden,
	models.NotFound:     http.StatusNotFound,
	models.Conflict:     http.StatusConflict,
	models.RateLimited:  http.StatusTooManyRequests,
	models.Unavailable:  http.StatusServiceUnavailable,
}

// HTTPStatus returns the status that goes with an error's code.
func HTTPStatus(code models.Code) int { return httpStatus[code] }
