package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// SharesLoopVariables reports whether, at pos, all iterations of a loop have the same variables, as before Go 1.22.
func (p *Program) SharesLoopVariables(pos token.Pos) bool {
	pkg, file := p.Script.FileOf(pos)
	if pkg == nil {
		return false
	}
	v := pkg.Info.FileVersions[file.Syntax]
	if v == "" {
		v = pkg.GoVersion
	}
	return version.IsValid(v) && version.Compare(v, "go1.22") < 0
}

// findCells returns the local variables that more than their own function's statements can reach: those whose address
// is taken, and those that change and are captured. So are structs and arrays whose parts a loop updates, since the parts
// of memory can be told apart and those of a register cannot.
func (p *Program) findCells(pkg *script.Package, syntax []ast.Node) map[*types.Var]bool {
	f := cellFinder{p, pkg.Info, map[*types.Var]bool{}, map[*types.Var]bool{}, map[*types.Var]bool{}, nil, nil}
	for _, n := range syntax {
		astutil.Apply(n, f.enter, f.leave)
	}
	for v := range f.captured {
		f.cells[v] = f.cells[v] || f.changed[v]
	}
	return f.cells
}

type cellFinder struct {
	program                  *Program
	info                     *types.Info
	cells, captured, changed map[*types.Var]bool
	funcs                    []*ast.FuncType
	loops                    []ast.Node // around the current node
}

func (f *cellFinder) enter(c *astutil.Cursor) bool {
	switch n := c.Node().(type) {
	case *ast.FuncDecl:
		f.enterFunc(n.Type)
	case *ast.FuncLit:
		f.enterFunc(n.Type)
	case *ast.DeferStmt: // After a recovered panic, named results are read wherever it struck.
		f.markResults(f.cells)
	case *ast.Ident:
		if v, ok := f.info.Uses[n].(*types.Var); ok && len(f.funcs) > 0 && v.Pos() < f.funcs[len(f.funcs)-1].Pos() {
			f.captured[v] = true
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			f.cells[f.root(n.X)] = true
		}
	case *ast.SliceExpr:
		if f.isArray(n.X) {
			f.cells[f.root(n.X)] = true
		}
	case *ast.SelectorExpr:
		if sel := f.info.Selections[n]; sel != nil && sel.Kind() == types.MethodVal && !ir.IsPointer(f.info.TypeOf(n.X)) {
			if recv := sel.Obj().(*types.Func).Signature().Recv(); recv != nil && ir.IsPointer(recv.Type()) {
				f.cells[f.root(n.X)] = true
			}
		}
	case *ast.AssignStmt:
		f.assigned(c, n.Lhs...)
	case *ast.IncDecStmt:
		f.assigned(c, n.X)
	case *ast.ForStmt:
		f.loops = append(f.loops, n.Body)
	case *ast.RangeStmt:
		f.loops = append(f.loops, n.Body)
		for _, e := range []ast.Expr{n.Key, n.Value} {
			if id, ok := e.(*ast.Ident); ok && n.Tok == token.DEFINE {
				v, _ := f.info.Defs[id].(*types.Var)
				f.changed[v] = f.program.SharesLoopVariables(n.Pos())
			} else if e != nil {
				f.changed[f.root(e)] = true
			}
		}
	}
	return true
}

func (f *cellFinder) leave(c *astutil.Cursor) bool {
	switch c.Node().(type) {
	case *ast.FuncDecl, *ast.FuncLit:
		f.funcs = f.funcs[:len(f.funcs)-1]
	case *ast.ForStmt, *ast.RangeStmt:
		f.loops = f.loops[:len(f.loops)-1]
	}
	return true
}

func (f *cellFinder) enterFunc(t *ast.FuncType) {
	f.funcs = append(f.funcs, t)
	f.markResults(f.changed)
}

func (f *cellFinder) markResults(set map[*types.Var]bool) {
	if results := f.funcs[len(f.funcs)-1].Results; results != nil {
		for _, field := range results.List {
			for _, name := range field.Names {
				v, _ := f.info.Defs[name].(*types.Var)
				set[v] = true
			}
		}
	}
}

// assigned notes a change. A post statement changes the next iteration's copy of the loop's own variable, which no
// closure has captured yet, unless it is made in that statement.
func (f *cellFinder) assigned(c *astutil.Cursor, targets ...ast.Expr) {
	loop, _ := c.Parent().(*ast.ForStmt)
	renewed := c.Name() == "Post" && !f.program.SharesLoopVariables(loop.Pos())
	for n := range ast.Preorder(c.Node()) {
		if _, isLiteral := n.(*ast.FuncLit); isLiteral || !renewed {
			renewed = false
			break
		}
	}
	for _, e := range targets {
		v := f.root(e)
		if v == nil || renewed && v.Pos() > loop.Pos() {
			continue
		}
		f.changed[v] = true
		// No update of a float can leave the order of the rows, so nothing is gained for that alone.
		if _, whole := ast.Unparen(e).(*ast.Ident); !whole && len(f.loops) > 0 && f.outlives(v) && ir.Holds(v.Type(), isExact) {
			f.cells[v] = true
		}
	}
}

// outlives reports whether v is declared before the innermost loop.
func (f *cellFinder) outlives(v *types.Var) bool {
	scope := v.Parent()
	return scope != nil && v.Pos() < f.loops[len(f.loops)-1].Pos() && scope.End() > f.loops[len(f.loops)-1].End()
}

func isExact(t types.Type) bool { return ir.Is(t, types.IsInteger) || ir.IsMap(t) || ir.IsSlice(t) }

// root returns the variable whose own storage e is a part of, if any.
func (f *cellFinder) root(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := f.info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if f.info.Selections[e] != nil && !ir.IsPointer(f.info.TypeOf(e.X)) {
			return f.root(e.X)
		}
	case *ast.IndexExpr:
		if f.isArray(e.X) {
			return f.root(e.X)
		}
	}
	return nil
}

// isArray reports whether e is an array, or has a type parameter's type and so may be one.
func (f *cellFinder) isArray(e ast.Expr) bool {
	t := f.info.TypeOf(e)
	if t == nil {
		return false
	}
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		return mayBeArray(param.Constraint())
	}
	return mayBeArray(t)
}

func mayBeArray(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return true
	case *types.Interface:
		for e := range u.EmbeddedTypes() {
			if mayBeArray(e) {
				return true
			}
		}
	case *types.Union:
		for term := range u.Terms() {
			if mayBeArray(term.Type()) {
				return true
			}
		}
	}
	return false
}
