package substitute

import (
	"cmp"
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
	lent     map[ast.Node]bool // the look-ups that must not give a copy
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
	owned     bool   // it owns the memory that its values lead to
	shared    string // why it does not
}

// A mapUse is a piece of text that is to be replaced.
type mapUse struct {
	name    string   // in library.Partitioned
	node    ast.Node // the whole operation
	operand ast.Expr // for OpCollect, the map
}

// NewMaps prepares to answer for the program of the facts. Staged reports whether a statement is a loop that has a stage, or may run during one.
func NewMaps(facts *analysis.Facts, staged func(pointsto.Site) bool) *Maps {
	return &Maps{checker: checker{facts}, staged: staged, verdicts: map[*pointsto.Loc]*mapVerdict{}, lent: map[ast.Node]bool{}}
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
		// But a slice that is in a page is copied whenever it grows.
		swells := v.owned && analysis.InTree(v.typ.Elem(), ir.IsSlice)
		joined := swells || slices.ContainsFunc(others, func(s site) bool { return looksUp(s) && m.staged(s) })
		if i := slices.IndexFunc(others, func(s site) bool {
			name := library.MapOperation(s.Stmt)
			// A stage ranges over a map by looking each key up.
			scans := name == "" || name == library.OpLen || name == library.OpClear || name == library.OpRange && (swells || !m.staged(s))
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
		return types.Identical(t.Underlying(), v.typ) && (len(locs) == 0 || m.Points.Overlaps(v.memory, pointsto.Accesses(locs)))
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
	v := &mapVerdict{memory: pointsto.Accesses([]*pointsto.Loc{l}), name: fill.Name, typ: fill.Type.Underlying().(*types.Map)}
	made := l.Object.Site
	if made.Frame != nil {
		v.made = m.Points.Pos(made)
	}
	switch {
	case l.Object.Kind != pointsto.Table || made.Stmt == nil || !made.Stmt.IsBuiltin("make") && made.Stmt.Op != ir.Literal:
		v.obstacle = "it may come from a library"
	case ir.Holds(v.typ.Key(), ir.IsReference):
		v.obstacle = "its keys hold pointers"
	case v.leadsTo(v.typ.Elem()) && m.Points.Overlaps(v.memory, pointsto.Accesses(m.Points.Reach(m.Points.Contents(l)))):
		v.obstacle = "its values may lead back to it"
	case m.Points.Overlaps(v.memory, m.unwatched()):
		v.obstacle = "a function that is declared pure may reach it from a package's variable"
	}
	sites := m.Touching(v.memory)
	for _, s := range sites {
		if v.obstacle != "" {
			return v
		}
		if problem := m.classify(v, s); problem != "" {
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
	return pointsto.Accesses(m.Points.Reach(variables))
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

// Report adds the decisions to a plan.
func (m *Maps) Report(pl *plan.Plan) {
	var variables []plan.Variable
	superseded := map[plan.Variable]bool{}
	for _, v := range m.verdicts {
		entry := plan.Variable{Name: v.name, Pos: m.Script.Fset.Position(v.made), Partitioned: slices.Contains(m.kept, v)}
		details := []string{cmp.Or(v.obstacle, "a map that is filled with it cannot stay in partitions")}
		if entry.Partitioned {
			details = []string{"its entries can spill, but not their index, because " + cmp.Or(v.indexed, "what is stored depends on more than the row and the old value")}
			if v.postponed {
				details = []string{"all of it can spill"}
			} else if ir.Holds(v.typ.Elem(), ir.IsReference) && !v.owned {
				details = []string{"its keys can spill, but not its values, which hold pointers, because " + cmp.Or(v.shared, v.indexed, "the map is filled from the results of another")}
			}
			for _, s := range v.collects {
				details = append(details, "it is collected at "+m.place(m.Points.Pos(s)))
			}
		}
		// An earlier pass may have reported that it does not become groups, as if that were the last word.
		for _, earlier := range pl.Variables {
			if v.made.IsValid() && !earlier.Chunked && m.isSetThrough(v, earlier) {
				details, superseded[earlier] = append(details, "it is not split into groups: "+earlier.Detail), true
			}
		}
		if entry.Detail = strings.Join(slices.Compact(details), "; "); v.made.IsValid() {
			variables = append(variables, entry)
		}
	}
	slices.SortFunc(variables, func(a, b plan.Variable) int {
		return cmp.Or(plan.Compare(a.Pos, b.Pos), cmp.Compare(a.Summary(), b.Summary()))
	})
	pl.Variables = slices.Concat(slices.DeleteFunc(pl.Variables, func(v plan.Variable) bool { return superseded[v] }), slices.Compact(variables))
}

// isSetThrough reports whether an entry of the map is assigned to through a variable or field of the plan.
func (m *Maps) isSetThrough(v *mapVerdict, variable plan.Variable) bool {
	return slices.ContainsFunc(v.uses, func(u mapUse) bool {
		target, _, _ := assignment(u.node)
		if target == nil {
			return false
		}
		name, _ := ast.Unparen(target.X).(*ast.Ident)
		if field, ok := ast.Unparen(target.X).(*ast.SelectorExpr); ok {
			name = field.Sel
		}
		if name == nil || name.Name != variable.Name {
			return false
		}
		pkg, _ := m.Script.FileOf(name.Pos())
		at := m.Script.Fset.Position(pkg.Info.ObjectOf(name).Pos())
		return at.Filename == variable.Pos.Filename && at.Line == variable.Pos.Line
	})
}
