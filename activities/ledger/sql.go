package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bdx/models"
)

const (
	checkLimit = 5 * time.Second
	readLimit  = 2 * time.Minute
)

// sqlSource reads one database of a Dolt server.
type sqlSource struct {
	ledgers  *Ledgers
	endpoint endpoint
	database string
}

func (sqlSource) Kind() models.LedgerSource { return models.SourceSQL }

func (s sqlSource) in(ctx context.Context, limit time.Duration, read func(querier) error) error {
	err := s.ledgers.readOnly(ctx, s.endpoint, limit, func(query querier) error {
		if err := query("USE "+quote(s.database), func() {}); err != nil {
			return err
		}
		return read(query)
	})
	if err != nil {
		return describe(err)
	}
	return nil
}

// Version is Dolt's hash of the database. A server that lacks one sums a
// checksum of each row instead.
func (s sqlSource) Version(ctx context.Context) (version string, err error) {
	err = s.in(ctx, checkLimit, func(query querier) error {
		if query("SELECT DOLT_HASHOF_DB()", func() {}, &version) == nil {
			return nil
		}
		tables, err := probe(query)
		if err != nil {
			return err
		}
		var sums []string
		for _, table := range []string{"issues", "labels", "dependencies", "comments", "config"} {
			if len(tables[table]) > 0 {
				sums = append(sums, fmt.Sprintf("(SELECT CONCAT(COUNT(*), ':', BIT_XOR(CRC32(CONCAT_WS('|', %s)))) FROM %s)",
					strings.Join(tables[table], ", "), table))
			}
		}
		return query("SELECT CONCAT_WS(' ', "+strings.Join(sums, ", ")+")", func() {}, &version)
	})
	return version, err
}

func (s sqlSource) Read(ctx context.Context) (*Snapshot, error) {
	g := newGraph(s.ledgers.cfg.Scrubber, 0)
	err := s.in(ctx, readLimit, func(query querier) error {
		tables, err := probe(query)
		if err != nil {
			return err
		}
		g.shallow = !slices.Contains(tables["issues"], quote("is_blocked"))
		return tableReader{query, tables}.readInto(g)
	})
	if err != nil {
		return nil, err
	}
	return g.snapshot(time.Now()), nil
}

// probe returns the quoted columns of each table, since they vary with bd's version.
func probe(query querier) (map[string][]string, error) {
	tables := map[string][]string{}
	var table, column string
	err := query("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position",
		func() { tables[table] = append(tables[table], quote(column)) }, &table, &column)
	if err == nil && len(tables["issues"]) == 0 {
		err = models.Errorf(models.NotFound, "the database has no issues table; run bd init on it")
	}
	return tables, err
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

type tableReader struct {
	query  querier
	tables map[string][]string
}

// fields maps column names to where their values go. A key may list several
// names, of which the first that is present and not null counts.
type fields map[string]any

// each scans every row of a table. Missing tables and columns count as empty.
func (t tableReader) each(table string, into fields, row func()) error {
	var columns []string
	var dest []any
	for _, names := range slices.Sorted(maps.Keys(into)) {
		var present []string
		for name := range strings.FieldsSeq(names) {
			if slices.Contains(t.tables[table], quote(name)) {
				present = append(present, "CAST("+quote(name)+" AS CHAR)")
			}
		}
		blank := "0"
		if _, isText := into[names].(*string); isText {
			blank = "''"
		}
		columns, dest = append(columns, "COALESCE("+strings.Join(append(present, blank), ", ")+")"), append(dest, into[names])
	}
	if len(t.tables[table]) == 0 {
		return nil
	}
	return t.query("SELECT "+strings.Join(columns, ", ")+" FROM "+table, row, dest...)
}

func (t tableReader) readInto(g *graph) error {
	var (
		r                   Record
		dependency          Edge
		note                Comment
		happened            event
		id, label, metadata string
		key, value          string
		records             []*Record
	)
	byID := map[string]*Record{}
	issue := fields{
		"id": &r.ID, "title": &r.Title, "description": &r.Description, "design": &r.Design, "acceptance_criteria": &r.AcceptanceCriteria,
		"notes": &r.Notes, "status": &r.Status, "priority": &r.Priority, "issue_type": &r.IssueType, "assignee": &r.Assignee,
		"owner": &r.Owner, "created_by": &r.CreatedBy, "external_ref": &r.ExternalRef, "close_reason": &r.CloseReason,
		"estimated_minutes": &r.Estimate, "created_at": &r.CreatedAt, "updated_at": &r.UpdatedAt, "closed_at": &r.ClosedAt,
		"due_at": &r.DueAt, "defer_until": &r.DeferUntil, "ephemeral": &r.Ephemeral, "pinned": &r.Pinned, "metadata": &metadata,
	}
	addIssue := func() {
		r.Metadata = []byte(metadata)
		if byID[r.ID] == nil {
			byID[r.ID] = new(r)
			records = append(records, byID[r.ID])
		}
	}
	attach := func(add func(*Record)) func() {
		return func() {
			if owner := byID[id]; owner != nil {
				add(owner)
			}
		}
	}
	for _, table := range []struct {
		name string
		into fields
		row  func()
	}{
		{"issues", issue, addIssue},
		{"wisps", issue, addIssue}, // they are not shown, but they can block
		{"labels", fields{"issue_id": &id, "label": &label}, attach(func(r *Record) { r.Labels = append(r.Labels, label) })},
		{"dependencies", fields{
			"issue_id": &id, "type": &dependency.Type, "metadata": &metadata,
			"depends_on_issue_id depends_on_wisp_id depends_on_external depends_on_id": &dependency.Target,
		}, attach(func(r *Record) {
			dependency.Metadata = []byte(metadata)
			r.Dependencies = append(r.Dependencies, dependency)
		})},
		{"comments", fields{"issue_id": &id, "id": (*string)(&note.ID), "author": &note.Author, "text": &note.Text, "created_at": &note.CreatedAt},
			attach(func(r *Record) { r.Comments = append(r.Comments, note) })},
		{"events", fields{"issue_id": &id, "event_type": &happened.kind, "actor": &happened.actor, "created_at": &happened.at},
			attach(func(r *Record) { r.events = append(r.events, happened) })},
		{"config", fields{"key": &key, "value": &value}, func() {
			if key == customStatusKey {
				g.customStatuses = value
			}
		}},
	} {
		if err := t.each(table.name, table.into, table.row); err != nil {
			return fmt.Errorf("read %s: %w", table.name, err)
		}
	}
	for _, r := range records {
		r.normalize()
		g.addRecord(r)
	}
	return nil
}
