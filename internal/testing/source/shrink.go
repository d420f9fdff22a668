package source

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

var idleUse = regexp.MustCompile(`(?m)^\t*_ = \w+\n`)

// statements returns those that are items of a list, outer ones first.
func statements(file *ast.File) []ast.Stmt {
	var found []ast.Stmt
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.BlockStmt:
			found = append(found, n.List...)
		case *ast.CaseClause:
			found = append(found, n.Body...)
		}
	}
	return found
}

// Shrink removes declarations and statements from a script, and unwraps blocks, for as long as it stays valid and
// fails goes on holding. A shrunken script may never end.
func Shrink(source string, fails func(source string) bool) string {
	parser, done := Parser()
	defer done()
	tried := map[string]bool{source: true}
	for shrunk := true; shrunk; {
		shrunk = false
		// A cut that works leaves the earlier ones in place, so the search goes on from the same one.
		cuts := smaller(source)
		for i := 0; i < len(cuts); i++ {
			mended, err := Mend(parser, cuts[i])
			if err != nil || mended.Main.Types.Scope().Lookup("main") == nil {
				continue
			}
			formatted, _ := format.Source(mended.Main.Files[0].Text) // Mend has parsed it
			if next := string(formatted); len(idleUse.ReplaceAllString(next, "")) < len(idleUse.ReplaceAllString(source, "")) && !tried[next] {
				if tried[next] = true; fails(next) {
					source, shrunk, cuts = next, true, smaller(next)
					i--
				}
			}
		}
	}
	return source
}

// smaller returns the texts that one cut makes of source, the largest cuts first.
func smaller(source string) []string {
	source = idleUse.ReplaceAllString(source, "") // they would keep their variables; Mend puts back those still needed
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	var cuts []string
	replace := func(n ast.Node, text string) {
		cuts = append(cuts, source[:n.Pos()-file.FileStart]+text+strings.TrimPrefix(source[n.End()-file.FileStart:], "\n"))
	}
	text := func(pos, end token.Pos) string { return source[pos-file.FileStart:end-file.FileStart] + "\n" }
	for _, decl := range file.Decls {
		replace(decl, "")
	}
	for _, statement := range statements(file) {
		replace(statement, "")
		switch s := statement.(type) {
		case *ast.IfStmt:
			replace(s, text(s.Body.Lbrace+1, s.Body.Rbrace))
		case *ast.ForStmt:
			replace(s, text(s.Body.Lbrace+1, s.Body.Rbrace))
		case *ast.RangeStmt:
			replace(s, text(s.Body.Lbrace+1, s.Body.Rbrace))
		case *ast.LabeledStmt:
			replace(s, text(s.Stmt.Pos(), s.Stmt.End()))
		}
	}
	slices.SortStableFunc(cuts, func(a, b string) int { return len(a) - len(b) })
	return cuts
}
