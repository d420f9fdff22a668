package substitute

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file decides whether a map whose values hold pointers or slices may own them. The runtime then replaces a value by a deep
// copy whenever the stage that fills the map commits to it, and gives each later read a copy of its own. The script cannot tell if:
//
//  1. All the memory of the values is allocated in that loop, and its addresses are never compared.
//  2. No reference to it outlasts a row, but for those in the map. So when the stage commits, there is no other to go stale.
//     Within a row that the script runs itself, look-ups lend the value and do not copy it.
//  3. Any other read of a value comes after the loop has run for the last time.
//  4. Nothing then writes that memory, so that copies stay equal; or each key is read at most once, so that it has only one.
//
// That no two keys share memory is the stage's to prove, and that no value has two references to the same is checked as it is copied.

// Own reports whether a map that is kept may own its values. It is filled by the loop, whose stage is confined if it has proved its part.
func (m *Maps) Own(fill Fill, loop []pointsto.Site, confined bool) bool {
	if !ir.Holds(ir.ElemOf(fill.Type), ir.IsReference) {
		return false
	}
	why := ""
	var lookups []site
	for _, l := range fill.Locs {
		o := &ownership{Maps: m, table: l, verdict: m.verdicts[l], loop: loop, values: pointsto.Accesses(m.Points.Reach(m.Points.Contents(l)))}
		why, lookups = cmp.Or(why, o.obstacle()), append(lookups, o.lookups...)
	}
	if why == "" && !confined {
		why = "they may be shared, or changed after they are stored"
	}
	for _, l := range fill.Locs {
		v := m.verdicts[l]
		v.owned, v.shared = v.owned || why == "", cmp.Or(v.shared, why)
	}
	if why != "" {
		return false
	}
	for _, s := range lookups {
		m.lent[nodeOf(s.Stmt)] = true
	}
	return true
}

// An ownership is the question for one map.
type ownership struct {
	*Maps
	table   *pointsto.Loc
	verdict *mapVerdict
	loop    []site
	values  []pointsto.Access
	lookups []site // in the loop
}

func (o *ownership) inLoop(s site) bool {
	return s.Frame != nil && slices.ContainsFunc(o.loop, func(loop site) bool { return o.During(s, loop) })
}

func (o *ownership) at(format string, s site) string {
	return fmt.Sprintf(format+" at %s", o.place(o.Points.Pos(s)))
}

func (o *ownership) obstacle() string {
	elem := o.verdict.typ.Elem()
	if !analysis.IsTree(elem, o.Script) || o.Unsafe != nil {
		return "their type leads to more than plain pointers and slices, or back to itself"
	}
	for _, a := range o.values {
		if object := a.Loc.Object; object.Kind != pointsto.Storage || object.External || object.Library != "" || o.Points.Given(a.Loc) {
			return "a library may have their memory"
		} else if !o.inLoop(object.Site) {
			return "they may lead to memory that the loop did not make"
		}
	}
	_, tells := o.TellsFromCopy(o.values)
	if tells || analysis.InTree(elem, func(t types.Type) bool { return ir.IsPointer(t) && (o.UsageOf(t).Compared || o.UsageOf(t).Inspected) }) {
		return "their addresses may be compared, or given to a library"
	}
	if s, found := o.escape(); found {
		return o.at("a reference to one may be kept", s)
	}
	var reads []site
	for _, s := range o.Touching(o.verdict.memory) {
		switch name := library.MapOperation(s.Stmt); {
		case !o.readsValue(s):
		case !o.inLoop(s) && !o.AnyFollows(o.loop, []site{s}):
			reads = append(reads, s)
		case o.inLoop(s) && (name == library.OpGet || name == library.OpLookup) && o.isOnlyInLoop(s):
			o.lookups = append(o.lookups, s)
		default:
			return o.at("one may be read, before the map is full,", s)
		}
	}
	for _, s := range o.Writers(o.values) {
		if !o.inLoop(s) && (len(reads) != 1 || !o.readsEachOnce(reads[0])) {
			return o.at("one that may be read again is changed", s)
		}
	}
	return ""
}

// readsValue reports whether a statement that touches the map may give the script one of its values, or an iterator that does.
func (o *ownership) readsValue(s site) bool {
	isUsed := func(i int) bool {
		return i < len(s.Stmt.Dst) && s.Stmt.Dst[i] != nil && len(o.Graph(s.Frame.Func).Uses[s.Stmt.Dst[i]]) > 0
	}
	switch library.MapOperation(s.Stmt) {
	case library.OpGet, library.OpLookup:
		return isUsed(0)
	case library.OpRange:
		return isUsed(1)
	}
	return slices.Contains(o.verdict.collects, s) || library.YieldsMapValues(s.Stmt)
}

// isOnlyInLoop reports whether the text of the statement at s runs nowhere else.
func (o *ownership) isOnlyInLoop(s site) bool {
	for other := range o.Points.Sites() {
		if other.Stmt.Op == ir.Lookup && nodeOf(other.Stmt) == nodeOf(s.Stmt) && !o.inLoop(other) {
			return false
		}
	}
	return true
}

// readsEachOnce reports whether the statement at s reads no key's value twice, in the whole run.
func (o *ownership) readsEachOnce(s site) bool {
	fn := s.Frame.Func
	switch library.MapOperation(s.Stmt) {
	case library.OpRange:
		return o.Once([]site{s})
	case library.OpGet, library.OpLookup:
		home, stmt := o.KeyLoop(fn, s.Stmt.Args[1])
		loop := site{Frame: s.Frame, Stmt: stmt}
		return home == fn && !fn.HasGoto && o.Graph(fn).LoopOf(s.Stmt) == stmt && o.Once([]site{loop}) && o.Distinct(loop, true)
	}
	return false
}

// escape returns a statement of the loop by which a reference to the values may outlast its row. Memory that the loop allocates
// can do so only by way of a register, or of older memory.
func (o *ownership) escape() (site, bool) {
	for s := range o.Points.Sites() {
		if !o.inLoop(s) {
			continue
		}
		leads := func(v *ir.Var) bool { return v != nil && o.leads(s.Frame.PointsTo(v)) }
		i := slices.IndexFunc(o.loop, func(loop site) bool { return loop.Frame == s.Frame })
		own := o.Points.Own(s)
		hands := s.Stmt.Mode != ir.Now || s.Stmt.IsBuiltin("panic", ir.Send) || s.Stmt.Op == ir.Return && i >= 0
		// Another activation, or goroutine, could be in the middle of a row.
		meanwhile := s.Frame.Recursive && i >= 0 || o.Points.Unordered(s) && o.Points.Overlaps(o.values, slices.Concat(own.Reads, own.Writes))
		if meanwhile || hands && slices.ContainsFunc(s.Stmt.Uses(), leads) || slices.ContainsFunc(own.Writes, func(w pointsto.Access) bool {
			return w.Loc.Object != o.table.Object && !o.inLoop(w.Loc.Object.Site) && o.leads(o.Points.Contents(w.Loc))
		}) {
			return s, true
		}
		if i < 0 {
			continue
		}
		flow, loop := o.Graph(s.Frame.Func), o.loop[i].Stmt
		if slices.ContainsFunc(s.Stmt.Defs(), func(v *ir.Var) bool {
			return leads(v) && (flow.LiveAt(loop, v) || slices.ContainsFunc(flow.Uses[v], func(use *ir.Stmt) bool { return !flow.Inside(use, loop) }))
		}) {
			return s, true
		}
	}
	return site{}, false
}

// leads reports whether some memory is, or leads to, that of the values, other than through the map.
func (o *ownership) leads(from []*pointsto.Loc) bool {
	seen := map[*pointsto.Loc]bool{}
	for work := slices.Clone(from); len(work) > 0; work = work[1:] {
		l := work[0]
		if seen[l] || l.Object == o.table.Object {
			continue
		} else if slices.ContainsFunc(o.values, func(a pointsto.Access) bool { return a.Loc.Object == l.Object }) {
			return true
		}
		seen[l], work = true, append(work, o.Points.Contents(l)...)
	}
	return false
}
