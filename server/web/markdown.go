package web

import (
	"bytes"
	"html/template"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Some Markdown costs the square of its length: deep nesting on one line, or a
// wide table whose short rows are padded. Past these limits, text is shown as typed.
const (
	maxMarkdown = 32 << 10 // bytes
	maxLine     = 4 << 10  // bytes
	maxCells    = 20_000
)

// converter has no parsers for HTML, so tags in a text are shown as typed.
var converter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
			parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(),
			parser.NewBlockquoteParser(), parser.NewParagraphParser())...),
		parser.WithInlineParsers(inOrder(
			parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithASTTransformers(inOrder(fitToPage{})...),
	)),
	goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify),
	goldmark.WithRendererOptions(html.WithHardWraps()),
)

var sanitizer = bluemonday.NewPolicy().
	AllowElements("p", "br", "hr", "h3", "h4", "h5", "h6", "em", "strong", "del", "code", "pre", "blockquote",
		"ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td").
	AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol").
	AllowAttrs("href").OnElements("a").
	AllowURLSchemes("https", "http", "mailto").
	RequireNoReferrerOnLinks(true).AddTargetBlankToFullyQualifiedLinks(true)

// markdown renders text from a ledger, a user or an agent. Nothing in the
// result runs, or loads anything.
func markdown(source string) template.HTML {
	var out bytes.Buffer
	if !affordable(source) || converter.Convert([]byte(source), &out) != nil {
		return template.HTML(`<div class="plain">` + template.HTMLEscapeString(source) + "</div>")
	}
	// A block of code scrolls sideways, so the keyboard must be able to reach it.
	return template.HTML(bytes.ReplaceAll(sanitizer.SanitizeBytes(out.Bytes()), []byte("<pre>"), []byte(`<pre tabindex="0">`)))
}

func affordable(source string) bool {
	var columns, cells int
	for line := range strings.Lines(source) {
		if strings.TrimSpace(line) == "" { // which ends any table
			columns = 0
		}
		columns = max(columns, strings.Count(line, "|"))
		if cells += columns; cells > maxCells || len(line) > maxLine {
			return false
		}
	}
	return len(source) <= maxMarkdown
}

// fitToPage turns images into links, and ranks headings below the page's own.
type fitToPage struct{}

func (fitToPage) Transform(doc *ast.Document, _ text.Reader, _ parser.Context) {
	var images []*ast.Image
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // which never fails
		if heading, ok := n.(*ast.Heading); ok && entering {
			heading.Level = min(heading.Level+2, 6)
		} else if image, ok := n.(*ast.Image); ok && entering {
			images = append(images, image)
		}
		return ast.WalkContinue, nil
	})
	for _, image := range images {
		link := ast.NewLink()
		link.Destination = image.Destination
		link.AppendChild(link, ast.NewString([]byte("[image] ")))
		for image.HasChildren() {
			link.AppendChild(link, image.FirstChild())
		}
		image.Parent().ReplaceChild(image.Parent(), image, link)
	}
}

func inOrder(values ...any) []util.PrioritizedValue {
	ranked := make([]util.PrioritizedValue, len(values))
	for i, v := range values {
		ranked[i] = util.Prioritized(v, 100*(i+1))
	}
	return ranked
}
