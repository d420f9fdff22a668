// Package codegen takes the stages that were scheduled, and gives the script with them written into it. It refuses none:
// whatever goes wrong here is a fault in the compiler.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package codegen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// stagesFile holds a package's stages.
const stagesFile = "stages.go"

// Generate returns the script with the work written into it.
func Generate(p *stage.Program) (*script.Program, error) {
	g := &generator{
		Program: p.Facts, editor: p.Facts.Script.Edit(),
		hoisted: map[*types.TypeName]bool{}, given: map[ast.Node]map[string]bool{}, versioned: map[*script.Package]bool{},
	}
	g.substitute(p)
	g.keepMaps(p)
	g.noteFiles(p)
	for _, call := range p.Faster {
		name, _ := library.Faster(call.Callee.(*ir.FuncRef))
		g.rename(call.Node.(*ast.CallExpr).Fun, name)
	}
	for _, d := range g.Decodings {
		g.decode(d)
	}
	for _, loop := range p.Expected {
		g.expect(loop)
	}
	for _, st := range headersFirst(p.Stages) {
		g.stage(st)
	}
	for _, e := range g.pending {
		g.editor.Replace(e.pos, e.end, e.text)
	}
	return g.editor.Apply()
}

// headersFirst puts a stage before any whose loop has it in its header, inside a function literal. That text is moved.
func headersFirst(stages []*stage.Stage) []*stage.Stage {
	var ordered []*stage.Stage
	for _, st := range stages {
		at := slices.IndexFunc(ordered, func(outer *stage.Stage) bool {
			loop, pos := outer.Iteration.Loop.Stmt.Node, st.Iteration.Loop.Stmt.Node.Pos()
			return loop.Pos() < pos && pos < bodyOf(loop).Pos()
		})
		if at < 0 {
			at = len(ordered)
		}
		ordered = slices.Insert(ordered, at, st)
	}
	return ordered
}

func bodyOf(loop ast.Node) *ast.BlockStmt {
	if loop, ok := loop.(*ast.RangeStmt); ok {
		return loop.Body
	}
	return loop.(*ast.ForStmt).Body
}

type generator struct {
	*iteration.Program
	editor    *script.Editor
	replaced  map[ast.Node]library.Name // the calls on substituted values, and where they now go
	maps      *substitute.Maps
	pending   []edit // edits, held back in case the text around them moves
	hoisted   map[*types.TypeName]bool
	given     map[ast.Node]map[string]bool // the names in each top-level declaration
	versioned map[*script.Package]bool
}

type edit struct {
	pos, end token.Pos
	text     string
}

func (g *generator) rename(e ast.Expr, to library.Name) {
	g.pending = append(g.pending, edit{e.Pos(), e.End(), g.editor.Import(e.Pos(), to.Path) + "." + to.Name})
}

// take returns the text of a node that is about to be moved or copied, with the pending edits made in it.
// If it is moved, they are no longer made where it was.
func (g *generator) take(n ast.Node, moved bool) string {
	slices.SortStableFunc(g.pending, func(a, b edit) int { return cmp.Or(int(a.pos-b.pos), int(a.end-b.end)) })
	text, at := g.Script.Directive(n.Pos()), n.Pos()
	g.pending = slices.DeleteFunc(g.pending, func(e edit) bool {
		inside := n.Pos() <= e.pos && e.end <= n.End()
		if inside {
			text, at = text+g.Script.Text(at, e.pos)+e.text, e.end
			if strings.Contains(e.text, "\n") {
				text += g.Script.Directive(at)
			}
		}
		return inside && moved
	})
	return text + g.Script.Text(at, n.End()) + script.Generated
}

// substitute makes the edits for the readers and writers that the stages and the calls of ReadAll need.
func (g *generator) substitute(p *stage.Program) {
	var values []*substitute.Value
	for _, all := range g.ReadAlls {
		values = append(values, all.Substituted...)
	}
	for _, st := range p.Stages {
		values = append(values, st.Iteration.Substituted...)
	}
	var edits []substitute.Edit
	edits, g.replaced = g.Objects.Rewrite(g.editor, values)
	for _, e := range edits {
		g.pending = append(g.pending, edit{e.Pos, e.End, e.Text})
	}
}

// decode sends a library's decoding of all records to the runtime, along with the library's own functions.
func (g *generator) decode(d iteration.Decoding) {
	call := d.Site
	text := g.editor.Import(call.Pos(), d.Call.Path) + "." + d.Call.Name + "(" +
		g.editor.Import(call.Pos(), d.Batch.Path) + "." + d.Batch.Name + ", "
	if d.Callback {
		text += g.Script.Text(call.Fun.Pos(), call.Fun.End()) + ", "
	}
	g.pending = append(g.pending, edit{call.Pos(), call.Lparen + 1, text})
}

// noteFiles makes the script tell the runtime of the files that must not be read ahead, if anything is.
func (g *generator) noteFiles(p *stage.Program) {
	if len(g.ReadAlls)+len(g.Decodings)+len(g.Calling(library.ListTree)) == 0 && !slices.ContainsFunc(p.Stages, readsAhead) &&
		!slices.ContainsFunc(p.Stages, func(st *stage.Stage) bool { return slices.ContainsFunc(st.Pieces, lags) }) {
		return
	}
	if slices.ContainsFunc(p.Stages, func(st *stage.Stage) bool { return st.Iteration.Source.SharesStdin }) {
		for _, e := range g.Stdins {
			g.pending = append(g.pending,
				edit{e.Pos(), e.Pos(), g.editor.Import(e.Pos(), library.Runtime+"scan") + ".Stdin("}, edit{e.End(), e.End(), ")"})
		}
	}
	calls := slices.Clone(g.Creates)
	for _, st := range p.Stages {
		calls = append(calls, st.Iteration.Source.Overwrites...)
	}
	for _, call := range calls {
		if name, _ := library.Noted(call); g.replaced[call.Node] != name {
			g.replaced[call.Node] = name
			g.rename(call.Node.(*ast.CallExpr).Fun, name)
		}
	}
}

// readsAhead reports whether a stage reads input before the script would.
func readsAhead(st *stage.Stage) bool {
	source := st.Iteration.Source
	return source.ReadsFiles || source.Kind == iteration.Reader && source.Role != library.Next
}

// expect tells the runtime which files a loop is about to open.
func (g *generator) expect(loop *ast.RangeStmt) {
	pkg, _ := g.Script.FileOf(loop.Pos())
	x := loop.X
	if slice, ok := x.(*ast.SliceExpr); ok && slice.High == nil && pkg.Info.Types[slice.Low].Value != nil {
		x = slice.X
	}
	for selector, ok := x.(*ast.SelectorExpr); ok; selector, ok = x.(*ast.SelectorExpr) {
		x = selector.X
	}
	_, named := x.(*ast.Ident)
	if named && types.Identical(pkg.Info.TypeOf(loop.X), types.NewSlice(types.Typ[types.String])) && g.start(loop) == loop.Pos() {
		text := fmt.Sprintf("%s.Expect(%s)\n", g.editor.Import(loop.Pos(), library.Runtime+"scan"), g.take(loop.X, false))
		g.editor.Insert(loop.Pos(), text)
	}
}
