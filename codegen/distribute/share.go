package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// share returns the fields whose elements can stay on the ranks that prepare them, and
// has prepare reach those through the cursor. Such a field is a slice that never changes
// once the loop has begun, and that is read only at the row's own index.
func (s *staging) share(fields []*types.Var, steady []string) (shared []*types.Var) {
	prepare := s.method("prepare")
	cursor := s.pkg.Info.Defs[prepare.Type.Params.List[0].Names[0]]
	if !isNamed(cursor.Type(), "stage.Span") || len(s.calls(s.open(), "stage.Weigh")) > 0 {
		return nil
	}
	isIndex := s.indexTest(prepare.Body, cursor)
	uses, own := map[types.Object]int{}, map[types.Object][]*ast.IndexExpr{}
	for method := range s.named.Methods() {
		if name := method.Name(); name == "open" || name == "start" {
			continue
		}
		ast.Inspect(s.bodies[method], func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				uses[s.pkg.Info.Uses[n.Sel]]++
			case *ast.IndexExpr:
				if slice, ok := n.X.(*ast.SelectorExpr); ok && isIndex(n.Index) {
					field := s.pkg.Info.Uses[slice.Sel]
					own[field] = append(own[field], n)
				}
			}
			return true
		})
	}
	for _, f := range fields {
		slice, ok := f.Type().Underlying().(*types.Slice)
		if !ok || !slices.Contains(steady, f.Name()) || uses[f] != len(own[f]) ||
			!isData(slice.Elem(), map[types.Type]bool{}) || s.mayBeLent(slice, map[types.Type]bool{}) {
			continue
		}
		for _, e := range own[f] {
			// The index is still named, so that its variable is still used.
			s.Replace(e.Pos(), e.End(), fmt.Sprintf("(*%s.Item(%s, %d, %s, %s))", s.runtime(e.Pos(), "stage"), cursor.Name(), len(shared), s.text(e.X), s.text(e.Index)))
		}
		shared = append(shared, f)
	}
	return shared
}

// indexTest returns a test for the expressions in body that are the row's own index.
func (s *staging) indexTest(body *ast.BlockStmt, cursor types.Object) func(ast.Expr) bool {
	isCall := func(e ast.Expr) bool {
		call, ok := e.(*ast.CallExpr)
		if !ok || runtimeCallee(s.pkg, call) != "stage.Index" {
			return false
		}
		id, _ := call.Fun.(*ast.SelectorExpr).X.(*ast.Ident)
		return s.pkg.Info.Uses[id] == cursor
	}
	copies, changed := map[types.Object]bool{}, map[types.Object]bool{}
	ast.Inspect(body, func(n ast.Node) bool {
		if a, ok := n.(*ast.AssignStmt); ok && a.Tok == token.DEFINE && len(a.Lhs) == 1 && isCall(a.Rhs[0]) {
			copies[s.pkg.Info.Defs[a.Lhs[0].(*ast.Ident)]] = true
		}
		for _, target := range targets(n) {
			if id, ok := ast.Unparen(target).(*ast.Ident); ok {
				changed[s.pkg.Info.Uses[id]] = true
			}
		}
		return true
	})
	return func(e ast.Expr) bool {
		id, _ := e.(*ast.Ident)
		v := s.pkg.Info.Uses[id]
		return isCall(e) || v != nil && copies[v] && !changed[v]
	}
}

// targets returns the expressions that a node assigns to, or takes the address of.
func targets(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return []ast.Expr{n.X}
		}
	}
	return nil
}

// mayBeLent reports whether a value of type t may refer to a buffer that a library fills again, as the argument of
// a Write method does. The analysis of the whole program may take each filling for new
// memory, but a share is known by its address. Such a buffer holds bytes, or the cells of a reused CSV record.
func (w *writer) mayBeLent(t types.Type, seen map[types.Type]bool) bool {
	if t = types.Unalias(t); seen[t] {
		return false
	}
	seen[t] = true
	parts := analysis.PartsOf(t)
	switch t.Underlying().(type) {
	case *types.Slice, *types.Pointer:
		elem := parts[0].Underlying()
		if array, ok := elem.(*types.Array); ok && !ir.IsSlice(t) {
			elem = array.Elem().Underlying()
		}
		if basic, ok := elem.(*types.Basic); ok {
			return basic.Kind() == types.Byte || basic.Kind() == types.String && w.reusesRecords()
		}
	}
	return !isSimple(t, true) && slices.ContainsFunc(parts, func(part types.Type) bool { return w.mayBeLent(part, seen) })
}

func (w *writer) reusesRecords() bool {
	for _, pkg := range w.program.Packages {
		for id := range pkg.Info.Uses {
			if id.Name == library.ReuseRecord {
				return true
			}
		}
	}
	return false
}

// isData reports whether a value of type t is always encoded in the same order, and whole.
func isData(t types.Type, seen map[types.Type]bool) bool {
	if t = types.Unalias(t); seen[t] || isSimple(t, true) {
		return true
	}
	seen[t] = true
	if named, ok := t.(*types.Named); ok && runtimeName(named.Obj()) != "" {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array, *types.Slice, *types.Pointer:
		return !slices.ContainsFunc(analysis.PartsOf(t), func(part types.Type) bool { return !isData(part, seen) })
	}
	return false
}
