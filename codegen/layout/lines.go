package layout

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/internal/script"
)

// An anchor is a token whose line a running program can report: in a panic, or to runtime.Caller.
type anchor struct {
	pos        token.Pos
	decl       int  // index in File.Decls
	startsDecl bool // it is the first anchor of its declaration
}

// anchors lists a file's anchors in an order that formatting and changes of imports preserve.
func anchors(file *ast.File) []anchor {
	var found []anchor
	for i, decl := range file.Decls {
		first := len(found)
		add := func(pos token.Pos) { found = append(found, anchor{pos, i, len(found) == first}) }
		ast.Inspect(decl, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.GenDecl:
				return n.Tok == token.VAR
			case *ast.FieldList, *ast.ArrayType, *ast.MapType:
				return false
			case *ast.FuncDecl:
				if n.Body != nil {
					add(n.Pos())
					add(n.Body.Rbrace) // deferred calls run here
				}
			case *ast.FuncLit:
				add(n.Body.Rbrace)
			case *ast.ValueSpec:
				if len(n.Values) > 0 {
					add(n.Pos())
				}
			case *ast.BlockStmt, *ast.EmptyStmt, *ast.LabeledStmt:
			case ast.Stmt:
				add(n.Pos())
			case *ast.CallExpr:
				add(n.Lparen)
			case *ast.IndexExpr:
				add(n.Lbrack)
			case *ast.SliceExpr:
				add(n.Lbrack)
			case *ast.TypeAssertExpr:
				add(n.Lparen)
			case *ast.SelectorExpr:
				add(n.Sel.Pos())
			case *ast.BinaryExpr:
				add(n.OpPos)
			case *ast.KeyValueExpr:
				add(n.Colon)
			case *ast.StarExpr, *ast.UnaryExpr:
				add(n.Pos())
			}
			return true
		})
	}
	return found
}

// A line is a place in the script. The zero line marks generated code.
type line struct {
	file   string
	number int
}

// wantedLines gives the line that each anchor of the working text stands for.
func wantedLines(fset *token.FileSet, file *script.File, dir string) []line {
	if strings.ContainsFunc(dir, unicode.IsControl) || strings.Contains(dir+"/", "*/") || !utf8.ValidString(dir) {
		dir = "" // it cannot be written in a comment
	}
	var directives []token.Pos
	for _, group := range file.Syntax.Comments {
		for _, c := range group.List {
			if isInlineDirective(c) || strings.HasPrefix(c.Text, "//line ") {
				directives = append(directives, c.Pos())
			}
		}
	}
	var wanted []line
	for _, a := range anchors(file.Syntax) {
		at := fset.Position(a.pos)
		generated := at.Filename == script.GeneratedName
		if file.Added {
			// A directive in an added file lasts only to the end of its declaration.
			before, _ := slices.BinarySearch(directives, a.pos)
			generated = generated || at.Filename == file.Name || before == 0 ||
				a.decl > 0 && directives[before-1] < file.Syntax.Decls[a.decl-1].End()
		}
		switch name := filepath.ToSlash(at.Filename); {
		case generated:
			wanted = append(wanted, line{})
		case filepath.IsAbs(at.Filename):
			wanted = append(wanted, line{name, at.Line})
		default:
			wanted = append(wanted, line{path.Join(dir, name), at.Line})
		}
	}
	return wanted
}

// withLines formats text and adds directives until each anchor is on its wanted line.
// It may take several rounds, since a comment can change how gofmt breaks a line.
func withLines(text []byte, wanted []line, name string) ([]byte, error) {
	const mostRounds = 8
	for range mostRounds {
		formatted, err := format.Source(text)
		if err != nil {
			return nil, err
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", formatted, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		found := anchors(file)
		if len(found) != len(wanted) {
			return nil, errors.New("formatting changed the syntax")
		}
		missing := missingDirectives(fset.File(file.Pos()), file, found, wanted)
		if len(missing) == 0 && bytes.Equal(formatted, text) {
			return numberOwnLines(text, name), nil
		}
		text = splice(formatted, missing)
	}
	return nil, errors.New("line directives do not settle")
}

// missingDirectives returns the insertions that put each anchor on its wanted line.
// Generated statements among the script's get none, as they would double the directives for no gain.
func missingDirectives(source *token.File, file *ast.File, found []anchor, wanted []line) []cut {
	order := make([]int, len(found))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return int(found[i].pos - found[j].pos) })
	continued := continuedLines(source, file)

	// A shift maps lines of this text to reported ones: it holds a file and a difference.
	var present, inForce line
	var cuts []cut
	pinned := 0 // the last line of text on which an anchor relies
	for _, i := range order {
		pos, want := found[i].pos, wanted[i]
		here, reported := source.PositionFor(pos, false).Line, source.Position(pos)
		if shift := (line{filepath.ToSlash(reported.Filename), reported.Line - here}); shift != present {
			present, inForce = shift, shift
		}
		shift := line{want.file, want.number - here}
		if want == (line{}) {
			if !found[i].startsDecl || inForce.file == "" || inForce.file == script.GeneratedName {
				continue
			}
			want, shift = line{script.GeneratedName, 1}, line{script.GeneratedName, 1 - here}
		}
		if shift != inForce {
			if here == pinned || continued[here] {
				cuts = append(cuts, cutOf(file, pos, pos, fmt.Sprintf(" /*line %s:%d*/", want.file, want.number)))
			} else {
				start := source.LineStart(here)
				cuts = append(cuts, cutOf(file, start, start, fmt.Sprintf("//line %s:%d\n", want.file, want.number)))
			}
			inForce = shift
		}
		pinned = here
	}
	return cuts
}

// continuedLines finds the lines that start inside a raw string or a comment.
func continuedLines(source *token.File, file *ast.File) map[int]bool {
	continued := map[int]bool{}
	note := func(pos token.Pos, text string) {
		for i := range strings.Count(text, "\n") {
			continued[source.PositionFor(pos, false).Line+i+1] = true
		}
	}
	for n := range ast.Preorder(file) {
		if literal, ok := n.(*ast.BasicLit); ok {
			note(literal.Pos(), literal.Value)
		}
	}
	for _, group := range file.Comments {
		for _, c := range group.List {
			note(c.Pos(), c.Text)
		}
	}
	return continued
}

// numberOwnLines completes the directives that return to the file's own lines, once no line can move.
func numberOwnLines(text []byte, name string) []byte {
	lines := strings.SplitAfter(string(text), "\n")
	for i := range lines {
		if lines[i] == "//line "+script.GeneratedName+":1\n" {
			lines[i] = fmt.Sprintf("//line %s:%d\n", name, i+2)
		} else if inline := "/*line " + script.GeneratedName + ":1*/"; strings.Contains(lines[i], inline) {
			lines[i] = strings.ReplaceAll(lines[i], inline, fmt.Sprintf("/*line %s:%d*/", name, i+1))
		}
	}
	return []byte(strings.Join(lines, ""))
}
