package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	feedChannel = "bdx_feed"
	// maxPayload is the longest notification that PostgreSQL takes, in bytes.
	maxPayload = 7999
	// probeAfter is how long the feed may be silent before its connection is tested.
	probeAfter = 5 * time.Second
)

// payloads packs topics into notifications: lines, of which the first is the
// sender. One with no topic stands for all, as when a topic cannot be sent.
func payloads(sender string, topics []Topic) []string {
	slices.Sort(topics)
	packed := []string{}
	for _, topic := range slices.Compact(topics) {
		line := "\n" + string(topic)
		if len(sender)+len(line) > maxPayload || strings.Count(line, "\n") > 1 || storable(line) != line {
			return []string{sender}
		}
		if len(packed) == 0 || len(packed[len(packed)-1])+len(line) > maxPayload {
			packed = append(packed, sender)
		}
		packed[len(packed)-1] += line
	}
	return packed
}

// tuneIn returns a connection that hears of every later commit.
func (s *Store) tuneIn(ctx context.Context, settings *pgx.ConnConfig) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	if err := subscribe(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	s.feed.publishAll() // anything may have changed while nobody listened
	return conn, nil
}

func subscribe(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, probeAfter)
	defer cancel()
	_, err := conn.Exec(ctx, "LISTEN "+feedChannel)
	return err
}

// listen passes other processes' changes to this one's subscribers until ctx ends.
func (s *Store) listen(ctx context.Context, settings *pgx.ConnConfig, conn *pgx.Conn) {
	for ; ; time.Sleep(250 * time.Millisecond) {
		if conn != nil {
			s.relay(ctx, conn)
		}
		if ctx.Err() != nil {
			return
		}
		conn, _ = s.tuneIn(ctx, settings) // writes and reads report an outage
	}
}

// relay returns when the connection fails.
func (s *Store) relay(ctx context.Context, conn *pgx.Conn) {
	defer conn.Close(ctx)
	for {
		quiet, cancel := context.WithTimeout(ctx, probeAfter)
		n, err := conn.WaitForNotification(quiet)
		cancel()
		if err != nil {
			if !pgconn.Timeout(err) || subscribe(ctx, conn) != nil {
				return
			}
			continue
		}
		switch lines := strings.Split(n.Payload, "\n"); {
		case lines[0] == s.shared.id: // published as it was committed
		case len(lines) == 1:
			s.feed.publishAll()
		default:
			s.feed.publish(mapped(lines[1:], func(line string) Topic { return Topic(line) }))
		}
	}
}
