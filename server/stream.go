package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"bdx/models"
)

// stream sends a mission's events from after Last-Event-ID, and "done" when it
// is over or, with follow=false, after those stored so far. A stream that stops
// without "done" should be resumed.
func (s *Server) stream(c *gin.Context) {
	after, err := strconv.ParseUint(cmp.Or(c.GetHeader("Last-Event-ID"), "0"), 10, 63)
	if err != nil {
		s.fail(c, models.Errorf(models.BadRequest, "Last-Event-ID must be the id of an event of this stream"))
		return
	}
	follow, err := strconv.ParseBool(c.DefaultQuery("follow", "true"))
	if err != nil {
		s.fail(c, models.Errorf(models.BadRequest, "follow must be true or false"))
		return
	}
	err = s.Commands.Watch(c.Request.Context(), caller(c), c.Param("requestId"), int64(after), follow, func(events []models.Event) error {
		frames := make([]frame, len(events))
		for i, e := range events {
			frames[i] = frame{id: strconv.FormatInt(e.Seq, 10), event: string(e.Type), data: e}
		}
		return sendEvents(c, frames...)
	})
	switch {
	case err == nil:
		_ = sendEvents(c, frame{event: "done", data: struct{}{}}) // the last word either way
	case !c.Writer.Written():
		s.fail(c, err)
	}
}

// frame is one server-sent event. Its data goes out as JSON, so on one line.
type frame struct {
	id, event string
	data      any
}

// sendEvents writes frames to an event stream and flushes them. With none, it
// writes a comment, which keeps proxies from closing an idle stream.
func sendEvents(c *gin.Context, frames ...frame) error {
	var out []byte
	for _, f := range frames {
		data, err := json.Marshal(f.data)
		if err != nil {
			return err
		}
		if f.id != "" {
			out = fmt.Appendf(out, "id: %s\n", f.id)
		}
		out = fmt.Appendf(out, "event: %s\ndata: %s\n\n", f.event, data)
	}
	if len(frames) == 0 {
		out = []byte(":\n\n")
	}
	if !c.Writer.Written() {
		c.Header("Content-Type", "text/event-stream")
		c.Header("X-Accel-Buffering", "no")
	}
	control := http.NewResponseController(c.Writer)
	_ = control.SetWriteDeadline(time.Now().Add(ioTimeout)) // not every writer has deadlines
	if _, err := c.Writer.Write(out); err != nil {
		return err
	}
	return control.Flush()
}
