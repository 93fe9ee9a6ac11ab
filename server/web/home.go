package web

import "github.com/gin-gonic/gin"

func (s *Site) homeRoutes(r gin.IRouter) {
	r.GET("/", page(s, "home.html", func(_ *gin.Context, f *frame) (struct{}, error) {
		f.Title = "Home"
		return struct{}{}, nil
	}))
}
