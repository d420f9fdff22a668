package readergen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// seesCapacity returns a place where the growth of a slice of rows, which
// depends on their size, could show. There are four ways to see it:
//
//   - Call cap.
//   - Slice beyond the length.
//   - Append through two slices of one array, so that one overwrites the other.
//   - Keep a slice of, or a pointer into, an array that an append may leave, and then change an element.
//
// The third needs an append that is not x = append(x, ...), or an x that is
// given another's slice. The last needs an x that is lent before it has finished growing.
func (c *code) seesCapacity(holds func(types.Type) bool) token.Pos {
	g := &growth{holds: holds, inPlace: map[ast.Node]bool{}, borrowed: map[types.Object]bool{}, declared: map[types.Object]bool{},
		appends: map[types.Object][]inspector.Cursor{}, loans: map[types.Object][]loan{}}
	for _, visit := range []func(inspector.Cursor){g.findAssignments, g.findGrowth, g.findChange, g.findLoan} {
		for _, pkg := range c.Packages {
			g.info = pkg.Info
			var files []*ast.File
			for _, file := range pkg.Files {
				files = append(files, file.Syntax)
			}
			for at := range inspector.New(files).Root().Preorder() {
				visit(at)
			}
		}
	}
	if g.rounds {
		g.see(g.beyond)
	}
	for holder, appends := range g.appends {
		if v, ok := holder.(*types.Var); !ok || !g.hides(v) {
			g.see(appends[0].Node().Pos())
		}
	}
	return g.seen
}

// A growth is what a program does with slices of rows. Their holders are variables and fields.
type growth struct {
	info  *types.Info
	holds func(types.Type) bool

	inPlace  map[ast.Node]bool     // calls whose result replaces their first argument
	declared map[types.Object]bool // variables whose first value has been seen
	borrowed map[types.Object]bool // holders that may be given another's slice
	appends  map[types.Object][]inspector.Cursor
	loans    map[types.Object][]loan
	copied   []types.Type // of the structs that are copied with slices of rows in them

	changes bool      // an element may be changed
	rounds  bool      // a capacity may be rounded up
	beyond  token.Pos // a slice expression that may pass the length
	seen    token.Pos
}

// A loan is a use after which something else may refer to a holder's rows.
type loan struct {
	at    inspector.Cursor
	whole bool // to a map or slice of slices, whose own elements can then be copied or replaced
}

func (g *growth) see(pos token.Pos) {
	if pos.IsValid() && (!g.seen.IsValid() || pos < g.seen) {
		g.seen = pos
	}
}

// hides reports whether nothing can tell when the appends to v move its rows.
func (g *growth) hides(v *types.Var) bool {
	if v.IsField() && slices.ContainsFunc(g.copied, func(t types.Type) bool { return hasField(t, func(f *types.Var) bool { return f.Origin() == v }) }) ||
		g.borrowed[v] || !v.IsField() && !g.declared[v] {
		return false
	}
	return !slices.ContainsFunc(g.loans[v], func(l loan) bool {
		return (l.whole || g.changes) && slices.ContainsFunc(g.appends[v], func(a inspector.Cursor) bool { return mayPrecede(v, l.at, a) })
	})
}

// mayPrecede reports whether a use of v may come before another. It can tell only for a local variable.
func mayPrecede(v *types.Var, use, other inspector.Cursor) bool {
	if v.Kind() != types.LocalVar && v.Kind() != types.ResultVar || use.Node().Pos() < other.Node().End() {
		return true
	}
	// Only what v was declared outside can run the other again.
	for at := range other.Enclosing() {
		switch n := at.Node(); n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if loop, ok := n.(*ast.ForStmt); (v.Pos() < n.Pos() || ok && v.Pos() < loop.Body.Pos()) && use.Node().Pos() < n.End() {
				return true
			}
		case *ast.FuncLit, *ast.FuncDecl:
			for jump := range at.Preorder((*ast.BranchStmt)(nil)) {
				if jump.Node().(*ast.BranchStmt).Tok == token.GOTO {
					return true
				}
			}
			return v.Pos() < n.Pos()
		}
	}
	return true
}

// hasField reports whether a copy of a value of type t copies such a field.
func hasField(t types.Type, is func(*types.Var) bool) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return hasField(t.Elem(), is)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return is(f) || hasField(f.Type(), is) })
	}
	return false
}

// depth returns how often a value of type t is indexed to reach a row, or 0 if that never does.
func (g *growth) depth(t types.Type) int {
	const deepest = 8 // A slice type may be its own element.
	for n := 1; t != nil && n < deepest; n++ {
		if g.holds(t) && types.IsInterface(t) {
			return n // A type parameter may stand for the slice.
		}
		switch u := t.Underlying().(type) {
		case *types.Slice:
			if t = u.Elem(); g.holds(t) {
				return n
			}
		case *types.Map:
			t = u.Elem()
		case *types.Array:
			t = u.Elem()
		default:
			return 0
		}
	}
	return 0
}

func (g *growth) isRows(x ast.Expr) bool      { return g.depth(g.info.TypeOf(x)) == 1 }
func (g *growth) leadsToRows(x ast.Expr) bool { return g.depth(g.info.TypeOf(x)) > 0 }

// holder returns the variable or field that x is, or is an element of.
func (g *growth) holder(x ast.Expr) types.Object {
	switch x := ast.Unparen(x).(type) {
	case *ast.Ident:
		if v, ok := g.info.ObjectOf(x).(*types.Var); ok {
			return v.Origin()
		}
		return g.info.ObjectOf(x)
	case *ast.SelectorExpr:
		return g.holder(x.Sel)
	case *ast.IndexExpr:
		return g.holder(x.X)
	case *ast.IndexListExpr:
		return g.holder(x.X)
	}
	return nil
}

// name returns the name of a called built-in, or function of package slices or maps.
func (g *growth) name(n ast.Node) string {
	if call, ok := n.(*ast.CallExpr); ok {
		switch f := g.holder(call.Fun).(type) {
		case *types.Builtin:
			return f.Name()
		case *types.Func:
			if f.Pkg() != nil && (f.Pkg().Path() == "slices" || f.Pkg().Path() == "maps") {
				return f.Name()
			}
		}
	}
	return ""
}

// fresh reports whether the slices of rows in x have memory of their own, or none.
func (g *growth) fresh(x ast.Expr) bool {
	switch x := ast.Unparen(x).(type) {
	case *ast.CompositeLit:
		return g.isRows(x) || len(x.Elts) == 0
	case *ast.CallExpr:
		return g.name(x) == "make" || g.isRows(x) && (g.name(x) == "Clone" || g.name(x) == "append" && g.fresh(x.Args[0])) ||
			g.info.Types[x.Fun].IsType() && g.fresh(x.Args[0])
	}
	return g.info.Types[x].IsNil()
}

func (g *growth) assign(targets, values []ast.Expr) {
	for i, target := range targets {
		if target == nil || !g.leadsToRows(target) {
			continue
		}
		if id, ok := target.(*ast.Ident); ok && g.info.Defs[id] != nil {
			g.declared[g.holder(id)] = true
		}
		if len(targets) != len(values) {
			g.borrowed[g.holder(target)] = g.borrowed[g.holder(target)] || values != nil
			continue
		}
		call, _ := values[i].(*ast.CallExpr)
		if len(targets) == 1 && g.isRows(target) && call != nil && g.name(call) != "" && len(call.Args) > 0 && g.isSame(call.Args[0], target) {
			g.inPlace[call] = true
		} else if !g.fresh(values[i]) {
			g.borrowed[g.holder(target)] = true
		}
	}
}

// isSame reports whether two expressions in one statement are one place.
func (g *growth) isSame(a, b ast.Expr) bool {
	return types.ExprString(a) == types.ExprString(b) && g.holder(a) == g.holder(b)
}

func (g *growth) findAssignments(at inspector.Cursor) {
	switch n := at.Node().(type) {
	case *ast.AssignStmt:
		g.assign(n.Lhs, n.Rhs)
	case *ast.RangeStmt:
		g.assign([]ast.Expr{n.Key, n.Value}, []ast.Expr{n.X})
	case *ast.UnaryExpr:
		if n.Op == token.AND && g.leadsToRows(n.X) {
			g.borrowed[g.holder(n.X)] = true
		}
	case *ast.CompositeLit:
		t := g.info.TypeOf(n).Underlying()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		if s, ok := t.(*types.Struct); ok {
			for i, value := range n.Elts {
				field := types.Object(s.Field(i).Origin())
				if pair, ok := value.(*ast.KeyValueExpr); ok {
					field, value = g.holder(pair.Key), pair.Value
				}
				g.borrowed[field] = g.borrowed[field] || !g.fresh(value)
			}
		}
	case *ast.FuncType:
		for i := 0; n.Results != nil && i < len(n.Results.List); i++ {
			for _, name := range n.Results.List[i].Names {
				g.declared[g.holder(name)] = true
			}
		}
	case *ast.ValueSpec:
		var targets []ast.Expr
		for _, name := range n.Names {
			targets = append(targets, name)
		}
		g.assign(targets, n.Values)
	}
}

func (g *growth) findGrowth(at inspector.Cursor) {
	switch n := at.Node().(type) {
	case *ast.SliceExpr:
		if g.isRows(n.X) && !g.beyond.IsValid() && !(g.withinLength(n.High, n.X) && g.withinLength(n.Max, n.X)) {
			g.beyond = n.Pos()
		}
	case *ast.CallExpr:
		name := g.name(n)
		g.rounds = g.rounds || name != "" && name != "make" && g.isRows(n)
		switch {
		case len(n.Args) == 0 || !g.isRows(n.Args[0]):
		case name == "cap":
			g.see(n.Pos())
		case g.fresh(n.Args[0]) || !slices.Contains([]string{"append", "Grow", "Insert", "Replace", "AppendSeq"}, name):
		case g.inPlace[n]:
			g.appends[g.holder(n.Args[0])] = append(g.appends[g.holder(n.Args[0])], at)
		default:
			g.see(n.Pos())
		}
	}
}

// withinLength reports whether a bound, which may be missing, is at most len(rows).
func (g *growth) withinLength(bound, rows ast.Expr) bool {
	if value := g.info.Types[bound].Value; bound == nil || value != nil {
		return bound == nil || constant.Sign(value) == 0
	}
	switch x := ast.Unparen(bound).(type) {
	case *ast.BinaryExpr:
		right := g.info.Types[x.Y].Value
		return (x.Op == token.SUB || x.Op == token.QUO) && right != nil && constant.Sign(right) > 0 && g.withinLength(x.X, rows)
	case *ast.CallExpr:
		return g.name(x) == "len" && g.isSame(x.Args[0], rows) ||
			g.name(x) == "min" && slices.ContainsFunc(x.Args, func(x ast.Expr) bool { return g.withinLength(x, rows) })
	}
	return false
}

// readers are the functions that never change a row of the slice that they are given.
var readers = []string{
	"len", "cap", "append", "Clone", "Concat", "Values", "All", "Backward", "Chunk", "IndexFunc", "ContainsFunc",
	"MinFunc", "MaxFunc", "BinarySearchFunc", "IsSortedFunc", "Grow", "Clip",
}

// findChange looks for what may change an element, and for copies of structs that hold slices of rows.
func (g *growth) findChange(at inspector.Cursor) {
	x, ok := at.Node().(ast.Expr)
	if !ok || g.info.TypeOf(x) == nil || g.info.Types[x].IsType() || isTypeName(g.holder(x)) {
		return
	}
	switch x := x.(type) {
	case *ast.IndexExpr:
		target, addressed := g.access(at)
		g.changes = g.changes || g.isRows(x.X) && (target || addressed)
	case *ast.CallExpr:
		_, toArray := g.info.TypeOf(x).Underlying().(*types.Pointer)
		mayWrite := g.name(x) != "" && !slices.Contains(readers, g.name(x)) || g.info.Types[x.Fun].IsType() && toArray
		g.changes = g.changes || mayWrite && slices.ContainsFunc(x.Args, g.isRows)
	case *ast.Ident:
		f, ok := g.info.Uses[x].(*types.Func)
		if !ok || f.Pkg() == nil {
			break
		}
		// These hide what they are given: in an interface, or behind a function value.
		g.changes = g.changes || f.Pkg().Path() == "sort" && strings.HasPrefix(f.Name(), "Slice")
		if f.Pkg().Path() == "slices" && !g.isCalled(at) {
			g.see(x.Pos())
		}
	}
	g.findCopy(at, x)
}

// isCalled reports whether the name of a function is used to call it.
func (g *growth) isCalled(name inspector.Cursor) bool {
	for at := range name.Enclosing((*ast.CallExpr)(nil)) {
		fun := at.Node().(*ast.CallExpr).Fun
		return name.Node().End() <= fun.End() && g.holder(fun) == g.holder(name.Node().(ast.Expr))
	}
	return false
}

func (g *growth) findCopy(at inspector.Cursor, x ast.Expr) {
	t := g.info.TypeOf(x)
	switch outer := at.Parent().Node().(type) {
	case *ast.SelectorExpr:
		if selection := g.info.Selections[outer]; outer.X != x || selection == nil {
			return
		} else if method, ok := selection.Obj().(*types.Func); ok {
			t = method.Signature().Recv().Type()
		} else {
			return
		}
	case *ast.UnaryExpr, *ast.ValueSpec, *ast.Field:
		if id, ok := x.(*ast.Ident); ok && g.info.Defs[id] != nil || isAddress(outer) {
			return
		}
	case *ast.CallExpr:
		// Such as append, copy and maps.Clone copy the elements.
		if elements, ok := t.Underlying().(interface{ Elem() types.Type }); ok && g.name(outer) != "" && g.name(outer) != "len" && g.name(outer) != "Keys" {
			t = elements.Elem()
		}
	}
	_, isLiteral := x.(*ast.CompositeLit)
	if assign, ok := at.Parent().Node().(*ast.AssignStmt); isLiteral || ok && x.End() <= assign.TokPos {
		return
	}
	if hasField(t, func(f *types.Var) bool { return g.depth(f.Type()) > 0 }) {
		g.copied = append(g.copied, t)
	}
}

func isTypeName(object types.Object) bool {
	_, ok := object.(*types.TypeName)
	return ok
}

func isAddress(n ast.Node) bool {
	unary, ok := n.(*ast.UnaryExpr)
	return ok && unary.Op == token.AND
}

// access reports whether the expression at, or a part of it, is assigned to or has its address taken.
func (g *growth) access(at inspector.Cursor) (target, addressed bool) {
	for ; ; at = at.Parent() {
		x := at.Node()
		switch outer := at.Parent().Node().(type) {
		case *ast.ParenExpr:
		case *ast.IndexExpr:
			if outer.X != x {
				return false, false
			}
		case *ast.SelectorExpr:
			if method, ok := g.info.Uses[outer.Sel].(*types.Func); ok {
				_, byPointer := method.Signature().Recv().Type().Underlying().(*types.Pointer)
				return false, byPointer
			}
		case *ast.SliceExpr:
			_, isArray := g.info.TypeOf(outer.X).Underlying().(*types.Array)
			return false, isArray && outer.X == x
		case *ast.AssignStmt:
			return x.End() <= outer.TokPos, false
		case *ast.RangeStmt:
			return x != outer.X, false
		default:
			_, steps := outer.(*ast.IncDecStmt)
			return steps, isAddress(outer)
		}
	}
}

// findLoan notes a use of a holder that may leave a reference to its rows behind.
func (g *growth) findLoan(at inspector.Cursor) {
	id, ok := at.Node().(*ast.Ident)
	if !ok || g.info.Uses[id] == nil || g.appends[g.holder(id)] == nil {
		return
	}
	if outer, ok := at.Parent().Node().(*ast.SelectorExpr); ok && outer.Sel == id {
		at = at.Parent()
	}
	x := at.Node().(ast.Expr)
	for {
		index, ok := at.Parent().Node().(*ast.IndexExpr)
		if !ok || index.X != x || g.isRows(x) {
			break
		}
		at, x = at.Parent(), index
	}
	depth := g.depth(g.info.TypeOf(x))
	switch outer := at.Parent().Node().(type) {
	case *ast.IndexExpr:
		if _, addressed := g.access(at); !addressed {
			return
		}
	case *ast.AssignStmt:
		if x.End() <= outer.TokPos {
			return
		}
	case *ast.KeyValueExpr:
		if outer.Key == x {
			return
		}
	case *ast.RangeStmt:
		if outer.Value == nil {
			return
		}
		depth--
	case *ast.CallExpr:
		if name := g.name(outer); name == "len" || name == "Keys" || name == "delete" || g.inPlace[outer] && outer.Args[0] == x {
			return
		}
	}
	g.loans[g.holder(id)] = append(g.loans[g.holder(id)], loan{at, depth > 1})
}
