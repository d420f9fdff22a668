package substitute

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file classifies the statements that touch a map which may stay in partitions.

// classify notes what is to become of a statement that touches the map, or says why nothing can.
func (m *Maps) classify(v *mapVerdict, s site) (problem string) {
	name := cmp.Or(library.MapOperation(s.Stmt), library.MapIterator(s.Stmt))
	switch {
	case m.Points.Own(s).Opaque.Stmt != nil:
		return "is shared with unknown code"
	case library.ManagesTasks(s.Stmt):
		return ""
	case name == "" && (s.Stmt.Op == ir.Call || s.Stmt.Op == ir.Range):
		return m.classifyCall(v, s)
	case name == "" || !types.IdenticalIgnoreTags(s.Stmt.Args[0].Type().Underlying(), v.typ):
		return "" // It touches other memory, which the analysis could not tell from the map.
	case !types.Identical(s.Stmt.Args[0].Type().Underlying(), v.typ):
		return "is converted to another type"
	}
	if name == library.OpGet && m.readsPart(s, v.typ.Elem()) {
		return "has large values, of which only a part is read,"
	}
	node := nodeOf(s.Stmt)
	if problem := m.replaceable(s, node); problem != "" {
		return problem
	}
	pkg, _ := m.Script.FileOf(node.Pos())
	use, read := mapUse{name: name, node: node}, node
	switch node := node.(type) {
	case *ast.IndexExpr:
		if target, _, _ := assignment(s.Stmt.Source); target == node {
			return "" // It is the reading half of an update.
		}
		if pair, ok := pkg.Info.TypeOf(node).(*types.Tuple); ok && !types.Identical(types.Default(pair.At(1).Type()), types.Typ[types.Bool]) {
			return "is used in a statement that cannot be rewritten"
		}
	case *ast.RangeStmt:
		if name != library.OpRange {
			return "is used in a statement that cannot be rewritten"
		}
		read, problem = node.X, m.rangeObstacle(s, pkg.GoVersion)
	case *ast.CallExpr:
		// The operand of a generic function's len may be a slice in another instance.
		if len(node.Args) != len(s.Stmt.Args) || !ir.IsMap(pkg.Info.TypeOf(node.Args[0])) && !hasOnlyMaps(pkg.Info.TypeOf(node.Args[0])) {
			return "is used in a call that cannot be rewritten"
		}
	case *ast.AssignStmt, *ast.IncDecStmt:
		if name != library.OpSet {
			return "is used in a statement that cannot be rewritten"
		}
		return m.classifyUpdate(v, s)
	default:
		return "is used in a statement that cannot be rewritten"
	}
	if problem == "" && m.isDisturbed(s, read) {
		problem = "is changed in the middle of the statement"
	}
	v.uses = append(v.uses, use)
	return problem
}

// nodeOf returns the text that is replaced for an operation on a map.
func nodeOf(s *ir.Stmt) ast.Node {
	node := cmp.Or(s.Node, s.Source)
	if e, ok := node.(ast.Expr); ok {
		return ast.Unparen(e)
	}
	return node
}

// readsPart reports whether the look-up at s, as in m[k][i], is one for which Go would not copy a large value. A call would.
func (m *Maps) readsPart(s site, value types.Type) bool {
	const large = 512 // bytes
	result := s.Stmt.Dst[0]
	return result.Object == nil && types.SizesFor("gc", "amd64").Sizeof(value) > large &&
		slices.ContainsFunc(m.Graph(s.Frame.Func).Uses[result], func(use *ir.Stmt) bool { return use.Op == ir.Load && use.Place.Root == result })
}

// hasOnlyMaps reports whether t is a type parameter whose constraint is one type of map.
func hasOnlyMaps(t types.Type) bool {
	constraint, ok := t.Underlying().(*types.Interface)
	if !ok || constraint.NumEmbeddeds() != 1 {
		return false
	}
	union, ok := constraint.EmbeddedType(0).(*types.Union)
	return ok && union.Len() == 1 && ir.IsMap(union.Term(0).Type())
}

// replaceable is the test for any text that is to change.
func (m *Maps) replaceable(s site, node ast.Node) (problem string) {
	if problem := m.obstacle(operation{form: library.Partitioned, node: node}); problem != "" {
		return problem
	}
	for f := s.Frame; f.Caller.Frame != nil && analysis.MayInline(f.Func); f = f.Caller.Frame {
		takesFloat := slices.ContainsFunc(slices.Concat(f.Func.Params, f.Func.Free), func(p *ir.Var) bool { return ir.Holds(p.Typ, ir.IsFloat) })
		if m.ReturnsProduct(f) || takesFloat && slices.ContainsFunc(f.Caller.Stmt.Uses(), func(arg *ir.Var) bool { return m.mayBeProduct(f.Caller.Frame, arg) }) {
			return "is used by a function in which a product might be rounded differently"
		}
	}
	return ""
}

// mayBeProduct reports whether a value may be a product that has not been rounded, perhaps from a caller into which f is inlined.
func (m *Maps) mayBeProduct(f *pointsto.Frame, value ir.Value) bool {
	v, ok := value.(*ir.Var)
	if !ok || !ir.Holds(v.Typ, ir.IsFloat) {
		return false
	}
	return m.MayHoldProduct(f, v) || f.Caller.Frame != nil && analysis.MayInline(f.Func) &&
		slices.ContainsFunc(f.Caller.Stmt.Uses(), func(arg *ir.Var) bool { return m.mayBeProduct(f.Caller.Frame, arg) })
}

func (m *Maps) rangeObstacle(s site, goVersion string) string {
	if version.Compare(goVersion, "go1.23") < 0 {
		return "is ranged over, which needs go 1.23 or later in go.mod,"
	}
	flow := m.Graph(s.Frame.Func)
	for t := range ir.All(s.Stmt.Body) {
		if t.IsBuiltin("recover") || m.Points.Effects(site{Frame: s.Frame, Stmt: t}).Caller {
			return "is ranged over by a loop that looks at its callers"
		}
		for _, v := range t.Uses() {
			// A register that the loop changes is rounded between turns.
			if !slices.ContainsFunc(flow.Defs[v], func(def *ir.Stmt) bool { return def == s.Stmt || flow.Inside(def, s.Stmt) }) && m.mayBeProduct(s.Frame, v) {
				return "is ranged over by a loop in which a product might be rounded differently"
			}
		}
	}
	return ""
}

// assignment takes apart a statement that assigns to one entry of a map. Value is nil for ++ and --.
func assignment(n ast.Node) (target *ast.IndexExpr, operator token.Token, value ast.Expr) {
	switch n := n.(type) {
	case *ast.IncDecStmt:
		target, _ = ast.Unparen(n.X).(*ast.IndexExpr)
		return target, map[token.Token]token.Token{token.INC: token.ADD_ASSIGN, token.DEC: token.SUB_ASSIGN}[n.Tok], nil
	case *ast.AssignStmt:
		if len(n.Lhs) == 1 {
			target, _ = ast.Unparen(n.Lhs[0]).(*ast.IndexExpr)
			return target, n.Tok, n.Rhs[0]
		}
	}
	return nil, token.ILLEGAL, nil
}

func (m *Maps) classifyUpdate(v *mapVerdict, s site) (problem string) {
	stmt := s.Stmt.Source
	pkg, file := m.Script.FileOf(stmt.Pos())
	path, _ := astutil.PathEnclosingInterval(file.Syntax, stmt.Pos(), stmt.End())
	parent := path[slices.Index(path, stmt)+1]
	if clause, ok := parent.(*ast.CommClause); ok && clause.Comm == stmt {
		return "is used in a statement that cannot be rewritten"
	}
	target, operator, _ := assignment(stmt)
	if target == nil {
		for _, e := range stmt.(*ast.AssignStmt).Lhs {
			if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && problem == "" {
				if t := pkg.Info.TypeOf(index.X); types.IsInterface(t) || s.Frame.Func.Generic {
					return "is used in a statement that cannot be rewritten"
				} else if types.Identical(t.Underlying(), v.typ) {
					problem = m.collect(v, s, stmt, index.X)
				}
			}
		}
		return problem
	}
	name, flow := library.OpChange, m.Graph(s.Frame.Func)
	sum := flow.Def(s.Stmt.Args[2])
	switch plain := !s.Frame.Func.Generic && ir.Is(v.typ.Elem(), types.IsInteger|types.IsFloat) && sum != nil && sum.Op == ir.Binary &&
		!m.mayBeProduct(s.Frame, sum.Args[1]); {
	case operator == token.ASSIGN:
		name = library.OpSet
	case operator == token.ADD_ASSIGN && plain:
		name = library.OpIncrease
	case operator == token.SUB_ASSIGN && plain:
		name = library.OpDecrease
	}
	switch parent.(type) {
	case *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		if name == library.OpChange { // There is no room for a block.
			return m.collect(v, s, stmt, target.X)
		}
	}
	if m.isDisturbed(s, target) || name == library.OpChange && m.callsWrite(v, s) {
		return "is changed in the middle of the statement"
	}
	v.uses = append(v.uses, mapUse{name: name, node: stmt})
	return ""
}

// callsWrite reports whether the script's own code may write the map during a call in the statement at s.
func (m *Maps) callsWrite(v *mapVerdict, s site) bool {
	return slices.ContainsFunc(append(slices.Clone(m.In(s.Frame).Statement(s.Stmt)), s.Stmt), func(t *ir.Stmt) bool {
		return slices.ContainsFunc(site{Frame: s.Frame, Stmt: t}.Callees(), func(f *pointsto.Frame) bool {
			return m.Points.Overlaps(v.memory, m.Points.Summary(f).Writes)
		})
	})
}

// collect notes that the statement at s needs the real map for an operand of node.
func (m *Maps) collect(v *mapVerdict, s site, node ast.Node, operand ast.Expr) (problem string) {
	switch {
	case m.staged(s):
		return "is needed as a real map during a parallel loop"
	case s.Stmt.Mode != ir.Now || m.isDisturbed(s, operand) || m.callsWrite(v, s):
		return "may be changed while it is needed as a real map"
	}
	v.uses, v.collects = append(v.uses, mapUse{library.OpCollect, node, operand}), append(v.collects, s)
	return m.replaceable(s, node)
}

// classifyCall is classify for a call of a library, or a range over a function that may be a library's.
func (m *Maps) classifyCall(v *mapVerdict, s site) (problem string) {
	const indirect = "may be reached by a library"
	if slices.ContainsFunc(s.Library(), func(spec *library.Func) bool { return spec.May(library.Hidden|library.Global) || len(spec.Reads) > 0 }) {
		return indirect
	}
	for i, operand := range append(slices.Clone(s.Stmt.Args), s.Stmt.Callee) {
		if _, isVar := operand.(*ir.Var); !isVar {
			continue
		}
		if def := m.Graph(s.Frame.Func).Def(operand); def != nil && def.Op == ir.Convert && def.Implicit {
			operand = def.Args[0]
		}
		t, locs := operand.Type(), m.Points.PointsTo(m.Points.Ref(s.Frame, operand))
		switch {
		case !v.leadsTo(t) || !m.Points.Overlaps(v.memory, pointsto.Accesses(m.Points.Reach(locs))):
		case ir.IsFunc(t):
			// A library can only call a function. The script's own is judged for itself, and an iterator will be the runtime's.
			if v.passesThrough(t) || slices.ContainsFunc(locs, func(l *pointsto.Loc) bool {
				made := l.Object.Site.Stmt
				return made == nil || made.Op != ir.Closure && library.MapIterator(made) == ""
			}) {
				return indirect
			}
		case !types.Identical(t.Underlying(), v.typ) || v.leadsTo(v.typ.Elem()):
			return indirect
		default:
			argument := m.argument(s.Stmt, i)
			if argument == nil {
				return indirect
			} else if problem := m.collect(v, s, s.Stmt.Node, argument); problem != "" {
				return problem
			}
		}
	}
	return ""
}

// argument returns the text of operand i of a call, if that is a map between its parentheses.
func (m *Maps) argument(s *ir.Stmt, i int) ast.Expr {
	call, ok := s.Node.(*ast.CallExpr)
	if !ok || i == len(s.Args) {
		return nil
	}
	pkg, _ := m.Script.FileOf(call.Pos())
	if i -= len(s.Args) - len(call.Args); i < 0 || i >= len(call.Args) || !ir.IsMap(pkg.Info.TypeOf(call.Args[i])) {
		return nil
	}
	return call.Args[i]
}
