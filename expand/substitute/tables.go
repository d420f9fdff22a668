package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Stager tells of each loop of a program that would have a stage, by its position without the offset.
type Stager func(*script.Program) (map[token.Position]Staging, error)

// A Staging says how ordered a loop's stage would be.
type Staging struct {
	Mode    plan.Mode
	InOrder float64 // the estimated share of its work that one thread does
}

// Tables returns the script with the results of ReadAll kept as records.Table, and adds its decisions to pl.
//
//	all, err := r.ReadAll()                  all, err := records.ReadAll(r)
//	sort.Slice(all, less)                    all.Sort(0, keys, func(all [][]string) { sort.Slice(all, less) })
//	for _, rec := range all[1:] {            for table := all.From(1).Reader(); ; { rec, end := table.Read(); if end != nil { break }
//
// A table's copies and parts share their records as a slice's do, so it needs no rules about copies. But it cannot be
// collected: a web is rewritten whole or not at all. The script could tell in these ways:
//
//   - A record that is read is a copy. So either none is ever changed or told by its address, or just one place reads them.
//   - A pass sees the records as they were when it began. So no sort may run during one.
//   - A slice can be cut beyond its length, where it has nil records. So an upper bound must be known to lie within it.
func Tables(facts *analysis.Facts, o Options, pl *plan.Plan, stages Stager) (*script.Program, error) {
	p := facts.Script
	if !p.Main.Own || facts.Unsafe != nil || len(facts.Calling(library.ReadAll)) == 0 {
		return p, nil
	}
	o.tables = true
	g := newGraph(facts, o)
	join(g.slots, func(*use) bool { return true })
	var webs [][]*slot
	for _, s := range g.slots {
		// On a cluster, package distribute sees to the records that are not sorted.
		if s == s.web[0] && slices.ContainsFunc(s.web, g.isSeed) && (!o.Cluster || slices.ContainsFunc(usesOf(s.web), isSort)) {
			webs = append(webs, s.web)
		} else if s == s.web[0] {
			refuseAll(s.web, "")
		}
	}
	for _, web := range webs {
		if reason := g.checkTable(web); reason != "" {
			refuseAll(web, reason)
		}
	}
	next, err := g.edit()
	if err == nil && next != p {
		var slower bool
		if slower, err = g.checkPasses(webs, next, stages); slower {
			next, err = g.edit()
		}
	}
	if err != nil {
		return nil, err
	}
	g.reportTables(pl)
	return next, nil
}

func refuseAll(web []*slot, reason string) {
	for _, s := range web {
		s.refuse(reason)
	}
}

// tableOperation returns the entry for the function that s calls by name, if a table has one.
func tableOperation(s *ir.Stmt) (name string, op library.Operation) {
	if ref, ok := s.Callee.(*ir.FuncRef); ok && s.Op == ir.Call {
		if op, ok := library.Table.Operations[ref.Object.FullName()]; ok {
			return ref.Object.FullName(), op
		}
	}
	return "", op
}

func makesTable(s *ir.Stmt) bool {
	_, op := tableOperation(s)
	return op.Makes
}

// tableOf returns the slot of what a ReadAll or a slicing gives, or nil if that is no table.
func (g *graph) tableOf(s *ir.Stmt) *slot {
	if formOf(s.Dst[0].Typ) != library.Table {
		return nil
	}
	last := s.Node.End() - 1 // No other slot is declared there.
	if g.byPos[last] == nil {
		pkg, _ := g.Script.FileOf(last)
		t := &slot{form: library.Table, pkg: pkg, node: s.Node, typ: s.Dst[0].Typ, real: s.Op == ir.Slice && formOf(s.Args[0].Type()) == nil}
		if g.slots, g.byPos[last] = append(g.slots, t), t; s.Op == ir.Call {
			t.made = s
		}
	}
	return g.byPos[last].instantiate(s.Dst[0].Typ)
}

// classifyTable is classify for the operations that only tables have.
func (g *graph) classifyTable(fn *ir.Func, s *ir.Stmt, i int) (name string, node ast.Node) {
	isInt := func(v ir.Value) bool { return v == nil || types.Identical(v.Type(), types.Typ[types.Int]) }
	switch _, indexes := s.Node.(*ast.IndexExpr); {
	case i < 0 && s.Op == ir.Load && indexes && isInt(s.Place.Index):
		const mostHeaders = 100
		if n, constant := ir.IntOf(s.Place.Index); constant && n < mostHeaders {
			return library.OpHead, s.Node
		}
		return library.OpGet, s.Node
	case s.Op == ir.Slice && isInt(s.Args[1]) && isInt(s.Args[2]) && s.Args[3] == nil:
		if s.Args[2] == nil {
			return library.OpFrom, s.Node
		}
		return library.OpPart, s.Node
	case s.Op == ir.Call && i == 1:
		if name, _ = tableOperation(s); name != "" {
			return name, s.Node
		}
	}
	if call := g.sortOf(fn, s); call != nil && i == 0 {
		return sortName(call), call.Source
	}
	return "", s.Source
}

func usesOf(web []*slot) (uses []*use) {
	for _, s := range web {
		uses = append(uses, s.uses...)
	}
	return uses
}

// sortedBy returns the variable that a sort is given, and the constant index from which. It is nil for any other operand.
func sortedBy(u *use) (variable *slot, from int64) {
	if variable = u.from; variable.object == nil && variable.made == nil && len(variable.incoming) == 1 {
		part, constant := variable.incoming[0], false
		if variable = part.from; part.name == library.OpFrom && part.stmt.Args[1] != nil {
			from, constant = ir.IntOf(part.stmt.Args[1])
		}
		if !constant || part.result {
			return nil, 0
		}
	} else if u.result {
		return nil, 0
	}
	if variable.is(types.FieldVar) {
		return nil, 0
	}
	return variable, from
}

// checkTable returns why a web must stay as it is, or "".
func (g *graph) checkTable(web []*slot) (reason string) {
	var sorting []site
	for _, u := range filter(usesOf(web), isSort) {
		variable, from := sortedBy(u)
		if variable == nil {
			return fmt.Sprintf("what is sorted at %s is not a variable, or its end", g.at(u.node.Pos()))
		} else if why := g.detach(u, variable, from, usesOf(web)); why != "" {
			return fmt.Sprintf("the comparator at %s %s", g.at(u.node.Pos()), why)
		}
		sorting = append(sorting, g.sitesOf(u.fn, g.sortOf(u.fn, u.stmt))...)
	}
	var made []site
	for _, s := range web {
		if s.real {
			return fmt.Sprintf("%s must be a real slice at %s", s.name(), g.at(s.node.Pos()))
		}
		for _, in := range s.inputs {
			if in.from == nil && !(in.made && in.isNil) {
				return fmt.Sprintf("%s is given a real slice at %s", s.name(), g.at(in.stmt.Pos))
			}
		}
		if s.made != nil {
			sites := filter(g.Calling(library.ReadAll), func(at site) bool { return at.Stmt.Node == s.node })
			if made = append(made, sites...); !g.Once(sites) {
				return fmt.Sprintf("the ReadAll at %s may run many times", g.at(s.node.Pos()))
			} else if problem := g.callProblem(s.made); problem != "" {
				return "the reader " + problem
			}
		}
	}
	reading := 0
	for _, u := range usesOf(web) {
		if problem := g.tableProblem(u, sorting); problem != "" {
			return fmt.Sprintf("%s %s at %s", u.from.name(), problem, g.at(u.pos))
		}
		if u.into == nil && u.name != library.OpLen {
			reading++
		}
	}
	const mostPasses = 4 // Each parses the records again.
	if passes := filter(usesOf(web), func(u *use) bool { return u.name == library.OpRange }); len(passes) > mostPasses {
		return fmt.Sprintf("it is passed over again and again, as at %s", g.at(passes[mostPasses].pos))
	}
	var memory []pointsto.Access
	for _, s := range made {
		memory = append(memory, s.Frame.Reach(s.Stmt.Dst[0])...)
	}
	readOnce := reading <= 1 && slices.ContainsFunc(usesOf(web), func(u *use) bool { return u.name == library.OpRange })
	if address, compares := g.TellsFromCopy(memory); compares && !readOnce {
		return fmt.Sprintf("the address that is taken at %s may be compared with one from another read", g.at(g.Points.Pos(address)))
	}
	for _, s := range g.Writers(memory) {
		sorts := slices.ContainsFunc(sorting, func(sort site) bool { return g.During(s, sort) })
		if !sorts && !slices.Contains(made, s) && !readOnce {
			return fmt.Sprintf("a record may be changed at %s, and another read could see that", g.at(g.Points.Pos(s)))
		}
	}
	columns := g.columnsRead(memory, slices.Concat(made, sorting))
	for _, s := range web {
		s.columns = columns
	}
	return ""
}

// columnsRead returns the indices at which the records in some memory are read, other than at the given sites, if those are
// all constant. Otherwise it returns nil.
func (g *graph) columnsRead(memory []pointsto.Access, apart []site) (columns []string) {
	isRecord := func(v ir.Value) bool { return ir.IsSlice(v.Type()) && ir.IsString(ir.ElemOf(v.Type())) }
	for s := range g.Points.Sites() {
		if t := s.Stmt; t.Op == ir.Slice && t.Args[1] != nil && isRecord(t.Args[0]) && g.Points.Overlaps(memory, s.Frame.Pointees(t.Args[0])) {
			return nil // Its indices are not those of the columns.
		}
	}
	var read []int64
	for _, s := range g.Touching(memory) {
		if t := s.Stmt; slices.Contains(apart, s) || t.Op == ir.Load && t.Place.Kind == ir.Elem && formOf(t.Place.Root.Type()) == library.Table {
			continue
		} else if t.Op != ir.Load || t.Place.Kind != ir.Elem {
			return nil
		} else if index, constant := ir.IntOf(t.Place.Index); !constant {
			return nil
		} else {
			read = append(read, index)
		}
	}
	if g.Points.Overlaps(memory, g.unwatched()) {
		return nil
	}
	for _, index := range slices.Compact(slices.Sorted(slices.Values(read))) {
		columns = append(columns, fmt.Sprint(index))
	}
	return columns
}

// callProblem says why a call of a library's method cannot go to the runtime's function instead, or returns "".
func (g *graph) callProblem(s *ir.Stmt) string {
	call := s.Node.(*ast.CallExpr)
	pkg, _ := g.Script.FileOf(call.Pos())
	if fields, ok := embedding(pkg, call); !ok || len(fields) > 0 || len(call.Args) != len(s.Args)-1 {
		return "is used in a call that cannot be rewritten"
	}
	return g.obstacle(operation{node: call})
}

func (g *graph) tableProblem(u *use, sorting []site) string {
	switch {
	case u.obstacle != "":
		return u.obstacle
	case slices.ContainsFunc(u.sites, g.Points.Unordered):
		return "may be used by another goroutine"
	case u.collects() || u.packed && u.into == nil || u.stmt.Op == ir.Slice && u.name == "":
		return "is needed as a real slice"
	case u.name == library.OpPart && !g.isWithinLength(u):
		return "may be cut beyond its length"
	case u.name == library.OpHead && !g.Once(u.sites) && slices.ContainsFunc(usesOf(u.from.web), g.cutsAgain):
		return "is read again and again" // Each part has a head of its own.
	case u.into != nil || u.name == library.OpLen || u.name == library.OpHead:
		return ""
	case !g.Once(u.sites):
		return "is read again and again"
	case u.name == library.OpGet && len(u.sites) > 0 && g.competes(u.sites[0]):
		return "is indexed in a statement that could first panic for another reason"
	case u.name == library.OpRange && (isBlank(u.node.(*ast.RangeStmt).Value) || g.sharesCells(u)):
		return "is ranged over without its records, or with a variable that outlives its iteration"
	case u.name == library.OpRange && len(u.sites) > 0 && slices.ContainsFunc(sorting, func(s site) bool { return g.During(s, u.sites[0]) }):
		return "is sorted during the loop"
	case u.stmt.Op == ir.Call && !isSort(u):
		return g.callProblem(u.stmt)
	}
	return ""
}

// cutsAgain reports whether u is a slicing that may run many times.
func (g *graph) cutsAgain(u *use) bool {
	return (u.name == library.OpFrom || u.name == library.OpPart) && !g.Once(u.sites)
}

// competes reports whether the statement at s has an operation beside it that may panic. Go's order for the two changes if
// s becomes a call.
func (g *graph) competes(s site) bool {
	code := g.In(s.Frame)
	return slices.ContainsFunc(code.Statement(s.Stmt), func(t *ir.Stmt) bool {
		return code.MayPanic(t) && (t.Node == nil || !within(t.Node, s.Stmt.Node) && !within(s.Stmt.Node, t.Node))
	})
}

// isWithinLength reports whether the upper bound of a slicing is at most the length: it is computed from that by min, by
// a subtraction or by a division, or the slicing stands first under a test that says so.
func (g *graph) isWithinLength(u *use) bool {
	flow, table := g.Graph(u.fn), u.from
	if table.object == nil || u.result || table.is(types.FieldVar) {
		return false
	}
	measures := func(s *ir.Stmt) bool {
		return s != nil && s.IsBuiltin("len") && slices.ContainsFunc(g.usesAt[s], func(v *use) bool { return v.from == table && !v.result })
	}
	// A variable that is given one value has that length from then on, and no less before.
	settled := len(table.inputs) == 1 && g.Once(table.inputs[0].sites)
	var bounded func(v ir.Value) bool
	bounded = func(v ir.Value) bool {
		switch def := flow.Def(v); {
		case def == nil || slices.Contains(u.fn.Params, def.Dst[0]) || def.Source != u.stmt.Source && !settled:
			return false
		case def.Op == ir.Copy, def.IsBuiltin("min"):
			return slices.ContainsFunc(def.Args, bounded)
		case def.Op == ir.Binary:
			n, constant := ir.IntOf(def.Args[1])
			return constant && n > 0 && (def.Tok == token.SUB || def.Tok == token.QUO) && measures(flow.Def(def.Args[0])) && bounded(def.Args[0])
		default:
			return measures(def)
		}
	}
	high, branch := u.stmt.Args[2], flow.Parent[u.stmt]
	if bounded(high) {
		return true
	}
	if branch == nil || branch.Op != ir.If || flow.InElse(u.stmt) || branch.Body[0].Source != u.stmt.Source {
		return false
	}
	test := flow.Def(branch.Args[0])
	if test == nil || test.Op != ir.Binary || test.Source != branch.Source {
		return false
	}
	length, bound := test.Args[0], test.Args[1]
	if test.Tok == token.LSS || test.Tok == token.LEQ {
		length, bound = bound, length
	} else if test.Tok != token.GTR && test.Tok != token.GEQ {
		return false
	}
	measure := flow.Def(length)
	return ir.Same(bound, high) && measures(measure) && measure.Source == branch.Source &&
		!ir.Any(branch.Body, func(s *ir.Stmt) bool { return s.Op == ir.Call && flow.Before(s, u.stmt) })
}

// checkPasses refuses each web that has a pass which, in the rewritten program, has no stage or a clearly more ordered one.
// Without a stage, reading the records twice would take longer than the script does.
func (g *graph) checkPasses(webs [][]*slot, next *script.Program, stages Stager) (refused bool, err error) {
	passes := filter(usesOf(slices.Concat(webs...)), func(u *use) bool { return u.name == library.OpRange && u.chunked() && u.sites != nil })
	if len(passes) == 0 {
		return false, nil
	}
	before, err := stages(g.Script)
	if err != nil {
		return false, err
	}
	after, err := stages(next)
	if err != nil {
		return false, err
	}
	order := []plan.Mode{plan.Reduce, plan.Keyed, plan.Ordered, ""}
	for _, u := range passes {
		at := g.Script.Position(u.node.Pos())
		// A sort gains more than an ordered pass can lose. So does not making the slices, if the pass only stores each row's result.
		const slight = 0.02
		worse := slices.Index(order, after[at].Mode) > slices.Index(order, before[at].Mode) && after[at].InOrder > slight &&
			!slices.ContainsFunc(usesOf(u.from.web), isSort)
		if after[at].Mode == "" || worse {
			refuseAll(u.from.web, fmt.Sprintf("the loop at %s is faster over a real slice", g.at(u.node.Pos())))
			refused = true
		}
	}
	return refused, nil
}

// reportTables adds to the plan the variables that ReadAll fills.
func (g *graph) reportTables(pl *plan.Plan) {
	for _, s := range g.slots {
		if s.object == nil || s.real && s.reason == "" || !slices.ContainsFunc(s.incoming, func(u *use) bool { return u.from.made != nil }) {
			continue
		}
		v := plan.Variable{Name: s.name(), Pos: g.Script.Fset.Position(s.object.Pos()), Chunked: !s.real, Detail: s.reason}
		if !s.real {
			v.Detail = "its records are kept as text, which can spill"
			if s.columns != nil {
				v.Detail += "; only these columns are kept: " + strings.Join(s.columns, ", ")
			}
			for _, u := range filter(usesOf(s.web), isSort) {
				v.Detail += "; it is sorted within the budget at " + g.at(u.node.Pos())
			}
		}
		pl.Variables = append(pl.Variables, v)
	}
}
