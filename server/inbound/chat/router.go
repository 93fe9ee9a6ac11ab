// Package chat is the one router behind Slack's and Discord's commands and
// buttons. It reads a line, acts through package command as the account that
// the sender has linked, and answers in plain text.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/command"
)

const (
	// patience leaves half of the services' three seconds to the network.
	patience = 1500 * time.Millisecond
	// workLimit bounds a command, and then the sending of its reply.
	workLimit = 30 * time.Second
	// replyTries stays within the five uses of a Slack response_url.
	replyTries = 4
)

// Repeated is the reply to a delivery that has been handled before.
const Repeated = "bdx has already handled this command. /bdx status shows how things stand."

const stranger = "bdx does not know you yet. Get a code from your account page in bdx, or by running bdx link, then send: /bdx link CODE"

// Command is one thing that can be asked from chat.
type Command struct {
	Name    string
	Summary string
	// Target names the one-word argument, if there is one.
	Target   string
	Optional bool // the target may be left out
	// Text names the free text that ends the line, if there is any.
	Text         string
	TextOptional bool
	// Run returns the reply. Its writes happen once, however often it is delivered.
	Run func(ctx context.Context, by models.Caller, in Input) (string, error)
}

func (c Command) usage() string {
	target, text := c.Target, c.Text
	if c.TextOptional {
		text = "[" + text + "]"
	}
	if c.Optional {
		target = "[" + target + "]"
	}
	return strings.Join(strings.Fields("/bdx "+c.Name+" "+target+" "+text), " ")
}

// Message is a command or a click that is known to come from its service.
type Message struct {
	// Delivery is the same for a repeat, by whichever transport it comes.
	Delivery string
	From     models.ChatIdentity
	Line     string
	// Later sends a reply after the service has been acknowledged.
	Later func(ctx context.Context, reply string) error
}

// Router carries out messages.
type Router struct {
	Commands *command.Service
	// Extra, if set, returns commands beyond the built-in ones, which win a clash.
	Extra func() []Command
	Log   *slog.Logger

	working sync.WaitGroup
}

// List returns every command.
func (r *Router) List() []Command {
	all := r.builtIn()
	if r.Extra != nil {
		for _, c := range r.Extra() {
			if _, err := lookUp(all, c.Name); err != nil {
				all = append(all, c)
			}
		}
	}
	return all
}

// Answer returns the reply to m in time for the service's deadline. If the
// command takes longer, it returns "" and the reply goes to m.Later.
func (r *Router) Answer(ctx context.Context, m Message) string {
	replies, tooLate := make(chan string), make(chan struct{})
	r.working.Go(func() {
		work, cancel := context.WithTimeout(context.WithoutCancel(ctx), workLimit)
		defer cancel()
		reply := r.route(work, m)
		select {
		case replies <- reply:
		case <-tooLate:
			r.Send(ctx, m, reply)
		}
	})
	select {
	case reply := <-replies:
		return reply
	case <-time.After(patience):
		close(tooLate)
		return ""
	}
}

// Send gives a reply to m.Later in the background, and tries again if it fails.
func (r *Router) Send(ctx context.Context, m Message, reply string) {
	r.working.Go(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), workLimit)
		defer cancel()
		send := func() (struct{}, error) { return struct{}{}, m.Later(ctx, reply) }
		if _, err := backoff.Retry(ctx, send, backoff.WithMaxTries(replyTries)); err != nil {
			r.Log.Warn("a chat reply was not delivered", "service", m.From.Service, "error", err)
		}
	})
}

// Wait returns once the commands and replies in progress are done.
func (r *Router) Wait() { r.working.Wait() }

// route remembers a refused message too: repeated later, "cancel ISSUE" could
// find a mission that its sender never meant.
func (r *Router) route(ctx context.Context, m Message) string {
	var reply string
	var failure error
	err := r.Commands.Once(ctx, m.Delivery, func(ctx context.Context) error {
		reply, failure = r.run(ctx, m)
		return nil
	})
	if errors.Is(err, store.ErrRepeated) {
		return Repeated
	}
	if err = cmp.Or(failure, err); err != nil && reply == "" {
		reply = "Not done: " + r.Commands.Shown(ctx, err, r.Log).Message
	}
	return r.Commands.Scrubber.Clean(cmp.Or(reply, "Done."), models.MaxNotes)
}

func (r *Router) run(ctx context.Context, m Message) (reply string, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	name, rest := verb(m.Line)
	if code, _ := word(rest); name == "link" && code != "" {
		return r.link(ctx, m.From, rest)
	}
	by, err := r.Commands.ChatCaller(ctx, m.From)
	if models.CodeOf(err) == models.Unauthorized {
		return stranger, nil
	}
	if err != nil {
		return "", err
	}
	c, err := lookUp(r.List(), cmp.Or(name, "help"))
	if err != nil {
		return "", err
	}
	in, err := c.parse(rest)
	if err != nil {
		return "", err
	}
	return c.Run(ctx, by, in)
}

func lookUp(commands []Command, name string) (Command, error) {
	i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name })
	if i < 0 {
		return Command{}, models.Errorf(models.BadRequest, "there is no command %.40q; /bdx help lists them", name)
	}
	return commands[i], nil
}

// Fit cuts a reply to at most limit bytes, which no way of counting its
// characters can exceed.
func Fit(reply string, limit int) string {
	if len(reply) <= limit {
		return reply
	}
	return strings.ToValidUTF8(reply[:limit-len("…")], "") + "…"
}
