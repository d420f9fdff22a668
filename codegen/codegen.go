// Package codegen writes the stages that were scheduled into a script's source. It decides nothing.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// stagesFile holds a package's stages.
const stagesFile = "stages.go"

// An Obstacle keeps a stage from being written, as when that needs a name which the script hides.
type Obstacle struct {
	Stage *stage.Stage
	*iteration.Refusal
}

// Obstacles is the error for all the stages that have one.
type Obstacles []*Obstacle

func (o Obstacles) Error() string { return o[0].Reason }

// Generate returns the script with the work written into it.
func Generate(p *stage.Program) (result *script.Program, err error) {
	g := &generator{
		Program: p.Facts, editor: p.Facts.Script.Edit(), renames: map[library.Name]library.Name{},
		hoisted: map[*types.TypeName]bool{}, given: map[ast.Node]map[string]bool{}, versioned: map[*script.Package]bool{},
	}
	g.replaceReaders(p)
	for _, call := range p.Faster {
		name, _ := library.Faster(call.Callee.(*ir.FuncRef))
		g.rename(call.Node.(*ast.CallExpr).Fun, name)
	}
	for _, loop := range p.Expected {
		g.expect(loop)
	}
	var obstacles Obstacles
	for _, st := range p.Stages {
		if refusal := iteration.Guard(func() *iteration.Refusal { g.stage(st); return nil }); refusal != nil {
			obstacles = append(obstacles, &Obstacle{st, refusal})
		}
	}
	if obstacles != nil {
		return nil, obstacles
	}
	for _, e := range g.pending {
		g.editor.Replace(e.pos, e.end, e.text)
	}
	result, err = g.editor.Apply()
	if i := slices.IndexFunc(p.Stages, readsAhead); err != nil && i >= 0 {
		if refusal := g.foreignUse(); refusal != nil {
			return nil, Obstacles{{p.Stages[i], refusal}}
		}
	}
	return result, err
}

type generator struct {
	*iteration.Program
	editor    *script.Editor
	renames   map[library.Name]library.Name // the readers' types and constructors
	pending   []edit                        // small edits, held back in case the text around them moves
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

// take returns the text of a node that is about to be moved or copied, with the small edits made in it.
// If it is moved, they are no longer made where it was.
func (g *generator) take(n ast.Node, moved bool) string {
	slices.SortStableFunc(g.pending, func(a, b edit) int { return int(a.pos - b.pos) })
	text, at := g.Script.Directive(n.Pos()), n.Pos()
	g.pending = slices.DeleteFunc(g.pending, func(e edit) bool {
		inside := n.Pos() <= e.pos && e.end <= n.End()
		if inside {
			text, at = text+g.Script.Text(at, e.pos)+e.text, e.end
		}
		return inside && moved
	})
	return text + g.Script.Text(at, n.End()) + script.Generated
}

// replaceReaders makes the script use the runtime's readers, if any stage or ReadAll needs one.
// All are replaced together, since the standard ones treat each other specially.
func (g *generator) replaceReaders(p *stage.Program) {
	reads, decompresses := len(g.ReadAlls) > 0, false
	for _, all := range g.ReadAlls {
		name := ast.Unparen(all.Call.Fun).(*ast.SelectorExpr).Sel
		g.pending, decompresses = append(g.pending, edit{name.Pos(), name.End(), "ReadAllAhead"}), decompresses || all.Decompresses
	}
	for _, st := range p.Stages {
		reads, decompresses = reads || readsAhead(st), decompresses || st.Iteration.Source.Decompresses
		if st.Iteration.Encodes {
			maps.Copy(g.renames, library.Encoders)
		}
	}
	if !reads {
		return
	}
	for _, family := range library.Families() {
		for from, to := range family {
			if decompresses || to.Path != library.Runtime+"gzip" {
				g.renames[from] = to
			}
		}
	}
	for _, pkg := range g.Script.Packages {
		for _, file := range pkg.Files {
			if pkg.Own && !file.Added {
				g.renameIn(pkg, file)
			}
		}
	}
	if slices.ContainsFunc(p.Stages, func(st *stage.Stage) bool { return st.Iteration.Source.SharesStdin }) {
		for _, e := range g.Stdins {
			g.pending = append(g.pending,
				edit{e.Pos(), e.Pos(), g.editor.Import(e.Pos(), library.Runtime+"scan") + ".Stdin("}, edit{e.End(), e.End(), ")"})
		}
	}
	for _, call := range g.Creates {
		g.pending = append(g.pending,
			edit{call.Pos(), call.Pos(), g.editor.Import(call.Pos(), library.Runtime+"scan") + ".Written("}, edit{call.Rparen, call.End(), "))"})
	}
}

func (g *generator) renameIn(pkg *script.Package, file *script.File) {
	ast.Inspect(file.Syntax, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		if selector, ok := n.(*ast.SelectorExpr); ok && pkg.Info.Selections[selector] == nil {
			id = selector.Sel
		}
		object := pkg.Info.Uses[id]
		if field, ok := object.(*types.Var); ok && g.fieldName(field) != id.Name {
			g.pending = append(g.pending, edit{id.Pos(), id.End(), g.fieldName(field)})
		}
		if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() {
			return true
		}
		if to, ok := g.renames[library.Name{Path: object.Pkg().Path(), Name: object.Name()}]; ok {
			g.rename(n.(ast.Expr), to)
		}
		return false
	})
}

// fieldName returns the name of a field. One that embeds a reader is named after the type that replaces it.
func (g *generator) fieldName(field *types.Var) string {
	if from, to := g.replacement(field.Type()); field.Embedded() && g.Owns(field.Pkg()) && from.Name == field.Name() {
		return to.Name
	}
	return field.Name()
}

// replacement returns the name of the type that t is or points to, and that of the runtime's in its place, if it has one.
func (g *generator) replacement(t types.Type) (from, to library.Name) {
	if named := ir.NamedOf(t); named != nil && named.Obj().Pkg() != nil {
		from = library.Name{Path: named.Obj().Pkg().Path(), Name: named.Obj().Name()}
	}
	if to, ok := g.renames[from]; ok {
		return from, to
	}
	return library.Name{}, library.Name{}
}

// foreignUse returns why the readers cannot be replaced, if code that is not the user's takes or gives one. Otherwise it
// returns nil.
func (g *generator) foreignUse() *iteration.Refusal {
	for _, pkg := range g.Script.Packages {
		for _, file := range pkg.Files {
			for n := range ast.Preorder(file.Syntax) {
				id, _ := n.(*ast.Ident)
				object := pkg.Info.Uses[id]
				if !pkg.Own || object == nil || object.Pkg() == nil || g.Owns(object.Pkg()) ||
					g.renames[library.Name{Path: object.Pkg().Path(), Name: object.Name()}] != (library.Name{}) && object.Parent() != nil {
					continue
				}
				parts := []types.Type{object.Type()}
				if sig, ok := object.Type().Underlying().(*types.Signature); ok {
					for _, v := range slices.AppendSeq(slices.Collect(sig.Params().Variables()), sig.Results().Variables()) {
						parts = append(parts, v.Type())
					}
				}
				for _, t := range parts {
					if from, _ := g.replacement(t); from.Name != "" {
						return iteration.Refuse(id.Pos(), "%s needs the standard %s.%s, so the script's readers cannot be replaced", id.Name, path.Base(from.Path), from.Name)
					}
				}
			}
		}
	}
	return nil
}

// readsAhead reports whether a stage needs the runtime's readers.
func readsAhead(st *stage.Stage) bool {
	source := st.Iteration.Source
	return source.ReadsFiles || source.Kind == iteration.Reader && source.Role != library.Next || st.Iteration.Encodes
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
