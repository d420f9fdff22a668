package random

import (
	"errors"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

var (
	importPaths = strings.Fields(`bufio bytes cmp compress/gzip crypto/sha256 encoding/csv encoding/hex encoding/json errors fmt
		hash hash/crc32 hash/fnv io iter log maps math math/big math/rand/v2 os regexp slices sort strconv strings time unicode/utf8`)
	idleUse     = regexp.MustCompile(`(?m)^\t*_ = \w+\n`)
	importBlock = regexp.MustCompile(`(?s)\nimport \(.*?\)\n`)
)

// mend gives a script the imports that it needs, and a use for each variable that has none.
// It fails if the script has any other error.
func mend(source string) (string, error) {
	source = importBlock.ReplaceAllString(source, "\n")
	imports := "package main\n\nimport (\n"
	for _, importPath := range importPaths {
		if mentionsPackage(source, path.Base(strings.TrimSuffix(importPath, "/v2"))) {
			imports += "\t\"" + importPath + "\"\n"
		}
	}
	source = strings.Replace(source, "package main\n", imports+")\n", 1)
	for {
		p, err := script.Parse(map[string]string{"main.go": source})
		problem, ok := errors.AsType[types.Error](err)
		if !ok || !strings.HasPrefix(problem.Msg, "declared and not used: ") {
			return source, err
		}
		name, file := strings.TrimPrefix(problem.Msg, "declared and not used: "), p.Main.Files[0].Syntax
		// The innermost statement of a list that declares it: the use goes after that, or first in its body.
		var declaring ast.Stmt
		for _, statement := range statements(file) {
			if statement.Pos() <= problem.Pos && problem.Pos < statement.End() {
				declaring = statement
			}
		}
		if labeled, ok := declaring.(*ast.LabeledStmt); ok {
			declaring = labeled.Stmt
		}
		at := declaring.End()
		switch s := declaring.(type) {
		case *ast.RangeStmt:
			at = s.Body.Lbrace + 1
		case *ast.ForStmt:
			at = s.Body.Lbrace + 1
		case *ast.IfStmt:
			at = s.Body.Lbrace + 1
		case *ast.AssignStmt, *ast.DeclStmt:
		default:
			return source, err
		}
		source = source[:at-file.FileStart] + "\n_ = " + name + ";" + source[at-file.FileStart:]
	}
}

func mentionsPackage(source, name string) bool {
	for rest := source; ; {
		before, after, found := strings.Cut(rest, name+".")
		if !found || before == "" || !isWord(before[len(before)-1]) {
			return found
		}
		rest = after
	}
}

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
	tried := map[string]bool{source: true}
	for shrunk := true; shrunk; {
		shrunk = false
		// A cut that works leaves the earlier ones in place, so the search goes on from the same one.
		cuts := smaller(source)
		for i := 0; i < len(cuts); i++ {
			mended, err := mend(cuts[i])
			if err != nil || !strings.Contains(mended, "func main(") {
				continue
			}
			formatted, _ := format.Source([]byte(mended)) // mend has parsed it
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
	source = idleUse.ReplaceAllString(source, "") // they would keep their variables; mend puts back those still needed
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
		case *ast.LabeledStmt:
			replace(s, text(s.Stmt.Pos(), s.Stmt.End()))
		}
	}
	slices.SortStableFunc(cuts, func(a, b string) int { return len(a) - len(b) })
	return cuts
}
