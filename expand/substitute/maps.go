package substitute

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// Maps decides which of the maps that keyed pieces fill may stay in their partitions. Such a map keeps its type, but once it
// is large it is empty, and only the runtime can find its entries. So every statement that touches its points-to object must
// be replaced, or be given the real map. These are the ways in which the script could still tell, and what prevents each:
//
//   - A library could come upon the empty map. So it must be an argument itself, which is then collected, or else the types
//     of the arguments must show that they do not lead to it. The runtime's iterators are the exception.
//   - Collecting writes the map, where the script only read it. So no other goroutine, and no stage, may be using it then.
//   - An operator becomes a call, and Go orders calls differently. So no later call in the statement may write what it reads.
//   - The body of a range becomes a function, so nothing in it may look at its callers.
//   - Go may fuse a product with a sum if it inlines the function between them, and calls make functions too large for that.
type Maps struct {
	checker
	staged   func(site) bool
	verdicts map[*pointsto.Loc]*mapVerdict
	kept     []*mapVerdict
}

// A Fill is a map that a keyed piece fills.
type Fill struct {
	Name string
	Type types.Type
	Locs []*pointsto.Loc // what it may be
}

// A mapVerdict is what is found about one object.
type mapVerdict struct {
	memory []pointsto.Access
	name   string
	typ    *types.Map
	made   token.Pos

	obstacle  string
	uses      []mapUse
	collects  []site
	postponed bool
	indexed   string // why it is not, unless that lies in how its values are computed
}

// A mapUse is a piece of text that is to be replaced.
type mapUse struct {
	name    string   // in library.Partitioned
	node    ast.Node // the whole operation
	operand ast.Expr // for OpCollect, the map
}

// NewMaps prepares to answer for the program of the facts. Staged reports whether a statement is a loop that has a stage, or may run during one.
func NewMaps(facts *analysis.Facts, staged func(pointsto.Site) bool) *Maps {
	return &Maps{checker: checker{facts}, staged: staged, verdicts: map[*pointsto.Loc]*mapVerdict{}}
}

// Keep reports whether all the maps of one piece may stay in partitions. If so, they will be rewritten.
func (m *Maps) Keep(fills []Fill) bool {
	var verdicts []*mapVerdict
	for _, fill := range fills {
		if len(fill.Locs) == 0 {
			return false
		}
		for _, l := range fill.Locs {
			if m.verdicts[l] == nil {
				m.verdicts[l] = m.judge(fill, l)
			}
			if verdicts = append(verdicts, m.verdicts[l]); len(fills) > 1 {
				m.verdicts[l].indexed = "another map is filled with it"
			}
		}
	}
	if slices.ContainsFunc(verdicts, func(v *mapVerdict) bool { return v.obstacle != "" }) {
		return false
	}
	for _, v := range verdicts {
		if !slices.Contains(m.kept, v) {
			m.kept = append(m.kept, v)
		}
	}
	return len(verdicts) > 0
}

// Postpone reports whether a map that is kept is only counted, ranged over, cleared and joined with, apart from at the sites that
// satisfy filling. Then its rows can wait in scratch space, and be committed a part at a time.
func (m *Maps) Postpone(fill Fill, filling func(pointsto.Site) bool) bool {
	looksUp := func(s site) bool {
		name := library.MapOperation(s.Stmt)
		return name == library.OpGet || name == library.OpLookup
	}
	for _, l := range fill.Locs {
		v := m.verdicts[l]
		others := slices.DeleteFunc(slices.Clone(m.Touching(v.memory)), filling)
		// A script whose look-ups are all its own is quicker with an index.
		joined := slices.ContainsFunc(others, func(s site) bool { return looksUp(s) && m.staged(s) })
		if i := slices.IndexFunc(others, func(s site) bool {
			name := library.MapOperation(s.Stmt)
			// A stage ranges over a map by looking each key up.
			scans := name == "" || name == library.OpLen || name == library.OpClear || name == library.OpRange && !m.staged(s)
			return slices.Contains(v.collects, s) || !scans && !(joined && looksUp(s))
		}); i >= 0 {
			v.indexed = "any key may be needed at " + m.place(m.Points.Pos(others[i]))
			return false
		} else if v.collects != nil {
			return false
		}
	}
	for _, l := range fill.Locs {
		m.verdicts[l].postponed = true
	}
	return true
}

// Any reports whether any map is kept.
func (m *Maps) Any() bool { return m != nil && len(m.kept) > 0 }

// MayBeKept reports whether a value of type t may be one of the maps that are kept. Its locs may be empty, if they are unknown.
func (m *Maps) MayBeKept(t types.Type, locs []*pointsto.Loc) bool {
	return m.Any() && slices.ContainsFunc(m.kept, func(v *mapVerdict) bool {
		return types.Identical(t.Underlying(), v.typ) && (len(locs) == 0 || m.Points.Overlaps(v.memory, accesses(locs)))
	})
}

// Collects reports whether a map that is kept, and is used at one of the sites that satisfy in, is collected anywhere.
func (m *Maps) Collects(in func(pointsto.Site) bool) bool {
	return slices.ContainsFunc(m.kept, func(v *mapVerdict) bool { return v.collects != nil && slices.ContainsFunc(m.Touching(v.memory), in) })
}

func (m *Maps) place(pos token.Pos) string {
	p := m.Script.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", p.Filename, p.Line)
}

func (m *Maps) judge(fill Fill, l *pointsto.Loc) *mapVerdict {
	v := &mapVerdict{memory: accesses([]*pointsto.Loc{l}), name: fill.Name, typ: fill.Type.Underlying().(*types.Map)}
	made := l.Object.Site
	if made.Frame != nil {
		v.made = m.Points.Pos(made)
	}
	switch {
	case l.Object.Kind != pointsto.Table || made.Stmt == nil || !made.Stmt.IsBuiltin("make") && made.Stmt.Op != ir.Literal:
		v.obstacle = "it may come from a library"
	case ir.Holds(v.typ.Key(), ir.IsReference):
		v.obstacle = "its keys hold pointers"
	case v.leadsTo(v.typ.Elem()) && m.Points.Overlaps(v.memory, accesses(m.Points.Reach(m.Points.Contents(l)))):
		v.obstacle = "its values may lead back to it"
	case m.Points.Overlaps(v.memory, m.unwatched()):
		v.obstacle = "a function that is declared pure may reach it from a package's variable"
	}
	sites := m.Touching(v.memory)
	for _, s := range sites {
		if v.obstacle != "" {
			return v
		}
		if problem := m.sort(v, s); problem != "" {
			v.obstacle = fmt.Sprintf("it %s at %s", problem, m.place(m.Points.Pos(s)))
		}
	}
	if v.obstacle == "" && v.collects != nil && slices.ContainsFunc(sites, m.mayBeConcurrent) {
		v.obstacle = fmt.Sprintf("it is needed as a real map at %s, and may be used by another goroutine", m.place(m.Points.Pos(v.collects[0])))
	}
	return v
}

// mayBeConcurrent reports whether s runs in a goroutine, or in a function that the runtime may call on any worker, as it does a task.
func (m *Maps) mayBeConcurrent(s site) bool {
	for call := s.Frame.Caller; call.Frame != nil; call = call.Frame.Caller {
		if ref, ok := call.Stmt.Callee.(*ir.FuncRef); ok && ref.Object.Pkg() != nil && strings.HasPrefix(ref.Object.Pkg().Path(), library.Runtime) {
			return true
		}
	}
	return m.Points.Unordered(s)
}

// unwatched returns the memory that may be read by statements which the facts do not cover. The body of a function that the
// user vouches for is not analysed, and it may read any variable of a package.
func (m checker) unwatched() []pointsto.Access {
	var variables []*pointsto.Loc
	for s := range m.Points.Sites() {
		if !slices.Contains(s.Library(), library.Vouched()) {
			continue
		}
		for _, pkg := range m.Script.Packages {
			for _, name := range pkg.Types.Scope().Names() {
				if v, ok := pkg.Types.Scope().Lookup(name).(*types.Var); ok {
					variables = append(variables, m.Points.PointsTo(m.Points.Ref(m.Points.Root, m.Global(v)))...)
				}
			}
		}
		break
	}
	return accesses(m.Points.Reach(variables))
}

// leadsTo reports whether code that is given a t could reach the map from it, as far as types show.
func (v *mapVerdict) leadsTo(t types.Type) bool {
	seen := map[types.Type]bool{}
	var leads func(types.Type) bool
	leads = func(t types.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		switch t := t.Underlying().(type) {
		case *types.Basic:
			return t.Kind() == types.UnsafePointer
		case *types.Struct:
			return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return leads(f.Type()) })
		case *types.Map:
			return types.IdenticalIgnoreTags(t, v.typ) || leads(t.Key()) || leads(t.Elem())
		case interface{ Elem() types.Type }:
			return leads(t.Elem())
		}
		return true
	}
	return leads(t)
}

// passesThrough reports whether calling a function of type t could hand the map over.
func (v *mapVerdict) passesThrough(t types.Type) bool {
	sig, ok := t.Underlying().(*types.Signature)
	if !ok {
		return v.leadsTo(t)
	}
	return slices.ContainsFunc(slices.AppendSeq(slices.Collect(sig.Params().Variables()), sig.Results().Variables()), func(p *types.Var) bool {
		return types.Identical(p.Type(), t) || ir.IsFunc(p.Type()) && ir.NamedOf(p.Type()) != nil || v.passesThrough(p.Type())
	})
}

// sort notes what is to become of a statement that touches the map, or says why nothing can.
func (m *Maps) sort(v *mapVerdict, s site) (problem string) {
	name := cmp.Or(library.MapOperation(s.Stmt), library.MapIterator(s.Stmt))
	switch {
	case m.Points.Own(s).Opaque.Stmt != nil:
		return "is shared with unknown code"
	case library.ManagesTasks(s.Stmt):
		return ""
	case name == "" && (s.Stmt.Op == ir.Call || s.Stmt.Op == ir.Range):
		return m.sortCall(v, s)
	case name == "" || !types.IdenticalIgnoreTags(s.Stmt.Args[0].Type().Underlying(), v.typ):
		return "" // It touches other memory, which the analysis could not tell from the map.
	case !types.Identical(s.Stmt.Args[0].Type().Underlying(), v.typ):
		return "is converted to another type"
	}
	if name == library.OpGet && m.readsPart(s, v.typ.Elem()) {
		return "has large values, of which only a part is read,"
	}
	node := cmp.Or(s.Stmt.Node, s.Stmt.Source)
	if e, ok := node.(ast.Expr); ok {
		node = ast.Unparen(e)
	}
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
		return m.sortUpdate(v, s)
	default:
		return "is used in a statement that cannot be rewritten"
	}
	if problem == "" && m.isDisturbed(s, read) {
		problem = "is changed in the middle of the statement"
	}
	v.uses = append(v.uses, use)
	return problem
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

func (m *Maps) sortUpdate(v *mapVerdict, s site) (problem string) {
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

// sortCall is sort for a call of a library, or a range over a function that may be a library's.
func (m *Maps) sortCall(v *mapVerdict, s site) (problem string) {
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
		case !v.leadsTo(t) || !m.Points.Overlaps(v.memory, accesses(m.Points.Reach(locs))):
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

// Report adds the decisions to a plan.
func (m *Maps) Report(pl *plan.Plan) {
	var variables []plan.Variable
	for _, v := range m.verdicts {
		entry := plan.Variable{Name: v.name, Pos: m.Script.Fset.Position(v.made), Partitioned: slices.Contains(m.kept, v)}
		details := []string{cmp.Or(v.obstacle, "a map that is filled with it cannot stay in partitions")}
		if entry.Partitioned {
			details = []string{"its entries can spill, but not their index, because " + cmp.Or(v.indexed, "what is stored depends on more than the row and the old value")}
			if v.postponed {
				details = []string{"all of it can spill"}
			} else if ir.Holds(v.typ.Elem(), ir.IsReference) {
				details = []string{"its keys can spill, but not its values, which hold pointers"}
			}
			for _, s := range v.collects {
				details = append(details, "it is collected at "+m.place(m.Points.Pos(s)))
			}
		}
		if entry.Detail = strings.Join(slices.Compact(details), "; "); v.made.IsValid() {
			variables = append(variables, entry)
		}
	}
	slices.SortFunc(variables, func(a, b plan.Variable) int {
		return cmp.Or(plan.Compare(a.Pos, b.Pos), cmp.Compare(a.Summary(), b.Summary()))
	})
	pl.Variables = slices.Concat(pl.Variables, slices.Compact(variables))
}
