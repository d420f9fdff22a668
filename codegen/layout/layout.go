// Package layout turns the compiler's working text into files fit to be read and committed.
//
// Working text is unformatted, has unused imports, and is strewn with inline line directives.
// A laid-out file is gofmt-clean, and has only the directives that it needs for every
// statement of the script to report the script's file and line.
package layout

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/token"
	"go/version"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

// Options describe where a file is going.
type Options struct {
	Header string // comment lines that start the file
	Name   string // the file's new base name
	// SourceDir is how line directives name the folder of the file's source, with slashes; "" for no folder.
	SourceDir string
	// GoVersion is the language version of the receiving module. A file that
	// is written in another gets a build constraint, which overrides the module's.
	GoVersion string
	// ImportPath gives each imported package's path as seen from there.
	ImportPath func(string) string
}

// File lays out one file of an Own package.
func File(p *script.Program, pkg *script.Package, file *script.File, o Options) ([]byte, error) {
	var condition constraint.Expr
	if !pkg.Named {
		condition = ConstraintOf(file.Syntax)
	}
	if own := version.Lang(pkg.Info.FileVersions[file.Syntax]); own != version.Lang(o.GoVersion) {
		condition = atLeast(own, condition)
	}
	body, err := tidyImports(p, pkg, file, o.ImportPath)
	if err == nil {
		body, err = withLines(slices.Concat(Preamble(o.Header, condition), body), wantedLines(p.Fset, file, o.SourceDir), o.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("laying out %s: %w", file.Name, err)
	}
	return body, nil
}

// Copy lays out a finished Go file, written in the given language version, that only changes its place.
func Copy(text []byte, goVersion string, o Options) ([]byte, error) {
	syntax, err := parser.ParseFile(token.NewFileSet(), o.Name, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	condition := ConstraintOf(syntax)
	if version.Compare(version.Lang(o.GoVersion), goVersion) < 0 {
		condition = atLeast(goVersion, condition)
	}
	cuts := droppedComments(syntax, text)
	for _, spec := range syntax.Imports {
		cuts = append(cuts, cutOf(syntax, spec.Path.Pos(), spec.Path.End(), strconv.Quote(o.ImportPath(pathOf(spec)))))
	}
	return format.Source(slices.Concat(Preamble(o.Header, condition), splice(text, cuts)))
}

// Verbatim is Copy for a file of the script that the compiler could not read, so its lines must be kept too.
func Verbatim(text []byte, goVersion string, o Options) ([]byte, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, o.Name, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	copied, err := Copy(bytes.Replace(text, []byte("//go:build ignore"), nil, 1), goVersion, o)
	if err != nil {
		return nil, err
	}
	return withLines(copied, wantedLines(fset, &script.File{Name: o.Name, Syntax: syntax}, o.SourceDir), o.Name)
}

// Preamble returns the start of a generated file. The condition may be nil.
func Preamble(header string, condition constraint.Expr) []byte {
	if condition == nil {
		return fmt.Appendf(nil, "%s\n\n", header)
	}
	return fmt.Appendf(nil, "%s\n\n//go:build %s\n\n", header, condition)
}

func atLeast(goVersion string, condition constraint.Expr) constraint.Expr {
	tag := &constraint.TagExpr{Tag: goVersion}
	switch {
	case condition == nil:
		return tag
	case constraint.GoVersion(condition) == goVersion:
		return condition
	}
	return &constraint.AndExpr{X: tag, Y: condition}
}

// ConstraintOf returns what a file's go:build line says, or nil.
func ConstraintOf(file *ast.File) constraint.Expr {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if c.Pos() < file.Package && constraint.IsGoBuild(c.Text) {
				condition, _ := constraint.Parse(c.Text) // the go command has accepted it
				return condition
			}
		}
	}
	return nil
}

// A cut replaces the bytes from start up to end.
type cut struct {
	start, end int
	text       string
}

func cutOf(file *ast.File, pos, end token.Pos, text string) cut {
	return cut{int(pos - file.FileStart), int(end - file.FileStart), text}
}

// splice makes the cuts. Where two overlap, both ranges go.
func splice(text []byte, cuts []cut) []byte {
	slices.SortFunc(cuts, func(a, b cut) int { return a.start - b.start })
	var out []byte
	done := 0
	for _, c := range cuts {
		out = append(append(out, text[done:max(done, c.start)]...), c.text...)
		done = max(done, c.end)
	}
	return bytes.TrimPrefix(append(out, text[done:]...), []byte("\ufeff"))
}

func isInlineDirective(c *ast.Comment) bool {
	return strings.HasPrefix(c.Text, "/*line ") && strings.Contains(c.Text, ":") && !strings.Contains(c.Text, "\n")
}

// droppedComments cuts line directives and build constraints, which are written afresh, and go:generate lines.
func droppedComments(file *ast.File, text []byte) []cut {
	var cuts []cut
	for _, group := range file.Comments {
		for _, c := range group.List {
			whole := cutOf(file, c.Pos(), c.End(), "")
			startsLine := whole.start == 0 || text[whole.start-1] == '\n'
			switch {
			case isInlineDirective(c):
				if !startsLine {
					whole.text = " "
				}
			case c.Pos() < file.Package && (constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text)),
				startsLine && strings.HasPrefix(c.Text, "//go:generate"),
				startsLine && strings.HasPrefix(c.Text, "//line ") && strings.Contains(c.Text, ":"):
				whole.end += bytes.IndexByte(text[whole.end:], '\n') + 1
			default:
				continue
			}
			cuts = append(cuts, whole)
		}
	}
	return cuts
}
