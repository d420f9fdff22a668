package source

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

// importPaths lists the packages that Mend can import.
var importPaths = strings.Fields(`bufio bytes cmp compress/gzip container/heap container/list context crypto/sha256 encoding/csv
	encoding/hex encoding/json errors flag fmt hash hash/crc32 hash/fnv io iter log log/slog maps math math/big math/rand/v2
	os reflect regexp slices sort strconv strings sync sync/atomic time unicode unicode/utf8`)

// An Edit replaces the text from Pos to End.
type Edit struct {
	Pos, End token.Pos
	Text     string
}

// Apply returns the file's text after edits that do not overlap. Those at one place keep their order.
func Apply(file *script.File, edits ...Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return int(a.Pos - b.Pos) })
	var text strings.Builder
	at := file.Syntax.FileStart
	for _, e := range append(edits, Edit{Pos: file.Syntax.FileEnd}) {
		text.Write(file.Text[at-file.Syntax.FileStart : e.Pos-file.Syntax.FileStart])
		text.WriteString(e.Text)
		at = max(e.Pos, e.End)
	}
	return text.String()
}

// Mend gives a script of one file just the imports that it needs, and a use for each variable that has none.
// It fails if the script has any other error.
func Mend(parser *script.Parser, text string) (*script.Program, error) {
	for {
		p, err := parser.Parse(map[string]string{"main.go": text})
		joined, ok := err.(interface{ Unwrap() []error })
		if !ok {
			return p, err
		}
		file := p.Main.Files[0]
		var edits []Edit
		var missing []string
		var unused []token.Pos
		for _, e := range joined.Unwrap() {
			problem, _ := errors.AsType[types.Error](e)
			name, undefined := strings.CutPrefix(problem.Msg, "undefined: ")
			i := slices.IndexFunc(importPaths, func(p string) bool { return path.Base(strings.TrimSuffix(p, "/v2")) == name })
			if undefined && i >= 0 {
				missing = append(missing, strconv.Quote(importPaths[i]))
			} else if strings.Contains(problem.Msg, " imported ") && strings.HasSuffix(problem.Msg, "and not used") {
				unused = append(unused, problem.Pos)
			} else if name, ok := strings.CutPrefix(problem.Msg, "declared and not used: "); ok {
				if at := placeForUse(file.Syntax, problem.Pos); at.IsValid() {
					edits = append(edits, Edit{Pos: at, Text: "\n_ = " + name + ";"})
				}
			}
		}
		if missing != nil || unused != nil {
			// While an import is missing, what is only passed to that package may seem unused.
			edits = []Edit{Imports(file.Syntax, missing, func(spec *ast.ImportSpec) bool { return slices.Contains(unused, spec.Pos()) })}
		}
		// An edit that has not helped must not be made for ever.
		next := Apply(file, edits...)
		if next == text || slices.ContainsFunc(edits, func(e Edit) bool { return strings.Contains(text, e.Text+e.Text) }) {
			return nil, err
		}
		text = next
	}
}

// Imports returns the edit that makes one declaration of a file's imports, with some added, as quoted paths, and some dropped.
func Imports(file *ast.File, added []string, dropped func(*ast.ImportSpec) bool) Edit {
	specs := slices.Clone(added)
	for _, spec := range file.Imports {
		if spec.Name != nil && !dropped(spec) {
			specs = append(specs, spec.Name.Name+" "+spec.Path.Value)
		} else if !dropped(spec) {
			specs = append(specs, spec.Path.Value)
		}
	}
	if specs == nil {
		return Edit{Pos: file.Name.End(), End: AfterImports(file)}
	}
	slices.Sort(specs)
	return Edit{file.Name.End(), AfterImports(file), fmt.Sprintf("\n\nimport (\n\t%s\n)", strings.Join(slices.Compact(specs), "\n\t"))}
}

// AfterImports returns the first place where a declaration may go.
func AfterImports(file *ast.File) token.Pos {
	at := file.Name.End()
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			at = decl.End()
		}
	}
	return at
}

// placeForUse finds the innermost statement of a list that declares a variable. A use goes after that, or first in its body.
func placeForUse(file *ast.File, declared token.Pos) token.Pos {
	var declaring ast.Stmt
	for _, statement := range statements(file) {
		if statement.Pos() <= declared && declared < statement.End() {
			declaring = statement
		}
	}
	if labeled, ok := declaring.(*ast.LabeledStmt); ok {
		declaring = labeled.Stmt
	}
	switch s := declaring.(type) {
	case *ast.RangeStmt:
		return s.Body.Lbrace + 1
	case *ast.ForStmt:
		return s.Body.Lbrace + 1
	case *ast.IfStmt:
		return s.Body.Lbrace + 1
	case *ast.AssignStmt, *ast.DeclStmt:
		return s.End()
	}
	return token.NoPos
}
