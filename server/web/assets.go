package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"

	"github.com/gin-gonic/gin"
)

//go:embed static templates
var files embed.FS

// build names this set of files. Assets are served under it, so a browser may
// keep them for good, and an open tab can tell that bdx was upgraded.
var build = func() string {
	sum := sha256.New()
	must(0, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sum.Write(must(files.ReadFile(name)))
		}
		return err
	}))
	return hex.EncodeToString(sum.Sum(nil)[:6])
}()

// stylesheets are linked by every page, in order of name.
var stylesheets = must(fs.Glob(must(fs.Sub(files, "static")), "css/*.css"))

func asset(name string) string { return "/static/" + build + "/" + name }

func serveAsset(c *gin.Context) {
	name := "static" + c.Param("file")
	if info, err := fs.Stat(files, name); err != nil || info.IsDir() {
		c.AbortWithStatus(http.StatusNotFound)
		return
	}
	if c.Param("build") == build {
		c.Header("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeFileFS(c.Writer, c.Request, files, name)
}

// must is for reading embedded files, which fails only in a broken build.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
