package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
)

func pagesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pages", Short: "List the pages; see also its subcommands", Args: takes(0, 0)}
	cmd.AddCommand(showPageCommand(), newPageCommand(), linkPageCommand(), addBulletCommand(), tickCommand(), pageHistoryCommand(), deletePageCommand())
	return command(cmd, func(ctx context.Context, s *session, _ []string) error {
		list, err := s.api.Pages(ctx, api.PageQuery{})
		if err != nil {
			return err
		}
		s.printJSON(list)
		rows := [][]string{{"PAGE", "VERSION", "CHANGED", "METADATA"}}
		for _, p := range list.Pages {
			rows = append(rows, []string{p.Name, strconv.Itoa(p.Version), age(p.UpdatedAt), p.Metadata.String()})
		}
		s.table(rows)
		return nil
	})
}

func showPageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show PAGE", Short: "Print a page's outline", Args: takes(1, 1)}
	ids := cmd.Flags().Bool("ids", false, "print each bullet's id")
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		o, err := s.api.Outline(ctx, args[0])
		if err != nil {
			return err
		}
		s.printJSON(o)
		s.page(o.Page)
		for _, b := range o.Bullets {
			indent := strings.Repeat("  ", b.Depth)
			text := either(b.Kind == models.TextBullet || b.Kind == models.IssueBullet, "", "("+string(b.Kind)+") ") + b.String()
			text = strings.TrimSpace(strings.TrimSpace(text+"  "+b.Props.URL) + either(*ids, "  "+b.ID, "") + "\n" + b.Props.Detail)
			s.printf("%s- %s\n", indent, strings.ReplaceAll(text, "\n", "\n  "+indent))
		}
		return nil
	})
}

func metadataFlags(cmd *cobra.Command) *models.Metadata {
	var m models.Metadata
	cmd.Flags().StringVar(&m.FS.Path, "path", "", "fs.path: the absolute path of its folder")
	cmd.Flags().StringVar(&m.FS.Host, "host", "", "fs.host: the shell host that has the folder (default: the server)")
	cmd.Flags().StringVar(&m.Git.Repo, "repo", "", "git.repo: the https address of its repository")
	cmd.Flags().StringVar(&m.Git.Ref, "ref", "", "git.ref: where in the repository to start (default main)")
	return &m
}

func newPageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "new NAME", Short: "Make a page", Args: takes(1, 1)}
	metadata := metadataFlags(cmd)
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		return s.pageAnswer(s.api.CreatePage(ctx, api.PageInput{Name: args[0], Metadata: *metadata}))
	})
}

func linkPageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "link PAGE", Short: "Change the given fields of a page's metadata", Args: takes(1, 1)}
	given := metadataFlags(cmd)
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		o, err := s.api.Outline(ctx, args[0])
		if err != nil {
			return err
		}
		m := o.Page.Metadata
		for flag, field := range map[string][2]*string{
			"path": {&m.FS.Path, &given.FS.Path}, "host": {&m.FS.Host, &given.FS.Host},
			"repo": {&m.Git.Repo, &given.Git.Repo}, "ref": {&m.Git.Ref, &given.Git.Ref},
		} {
			if cmd.Flags().Changed(flag) {
				*field[0] = *field[1]
			}
		}
		return s.pageAnswer(s.api.SetMetadata(ctx, o.Page.ID, m))
	})
}

func deletePageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete PAGE", Short: "Delete a page and its history", Args: takes(1, 1)}
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		return s.pageAnswer(s.api.DeletePage(ctx, args[0]))
	})
}

func addBulletCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add PAGE TEXT...", Short: `Add a bullet; text that starts with "[ ]" gets a checkbox`, Args: takes(2, -1)}
	after := cmd.Flags().String("after", "", "the id of the bullet that it follows (default: the last)")
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		text, err := s.text(args[1:])
		if err != nil {
			return err
		}
		return s.editAnswer(s.api.EditPage(ctx, args[0], models.Edit{Op: models.EditInsert, Text: text, After: *after}))
	})
}

func tickCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tick PAGE BULLET|ISSUE", Short: "Tick a bullet, which closes its issue if it has one", Args: takes(2, 2)}
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		o, err := s.api.Outline(ctx, args[0])
		if err != nil {
			return err
		}
		i := slices.IndexFunc(o.Bullets, func(b models.Bullet) bool { return args[1] != "" && (b.Props.Code.ID == args[1] || b.ID == args[1]) })
		if i < 0 {
			return models.Errorf(models.NotFound, "page %s has no bullet or issue with exactly the id %.80q", o.Page.Name, args[1])
		}
		return s.editAnswer(s.api.EditPage(ctx, o.Page.ID, models.Edit{Op: models.EditTick, Bullet: o.Bullets[i].ID}))
	})
}

func pageHistoryCommand() *cobra.Command {
	var at api.Page
	cmd := &cobra.Command{Use: "history PAGE", Short: "List a page's revisions, newest first", Args: takes(1, 1)}
	pageFlags(cmd, &at.Limit, &at.Offset)
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		history, err := s.api.PageHistory(ctx, args[0], at)
		if err != nil {
			return err
		}
		s.printJSON(history)
		rows := [][]string{{"VERSION", "AGE", "WHO", "WHAT", "TEXT"}}
		for _, r := range history.Revisions {
			rows = append(rows, []string{strconv.Itoa(r.Version), age(r.CreatedAt), r.Actor, r.Action, r.Text})
		}
		s.table(rows)
		s.more(history.Offset, len(history.Revisions), history.Total)
		return nil
	})
}

func (p *printer) page(page models.Page) {
	p.printf("%s  version %d  %s\n", page.Name, page.Version, page.Metadata)
}

func (p *printer) pageAnswer(answer api.PageEnvelope, err error) error {
	if err == nil {
		p.printJSON(answer)
		p.page(answer.Page)
	}
	return err
}

func (p *printer) editAnswer(answer api.Edited, err error) error {
	if err == nil {
		p.printJSON(answer)
		p.printf("%s  %s\n", answer.Bullet.ID, oneLine(answer.Bullet.String()))
	}
	return err
}
