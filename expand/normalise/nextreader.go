package normalise

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A loop may stop before its input ends: by a break, or on an error such as a line that is too long. The script's reader
// has then taken one buffer more than it has used, and the stage has taken far more. So no second reader may be made on
// the same input.

// checkNextReader refuses a loop whose reader may be made again on an input that it has been reading.
// Standard input is the exception, since an opener often returns it for "-". The loop is then serial if it has been used.
func (b *builder) checkNextReader(rewinds []pointsto.Site) *iteration.Refusal {
	for _, input := range b.inputs() {
		o := input.Loc.Object
		stops := append(b.renewals([]pointsto.Access{input}), rewinds...)
		for _, site := range allocations(b.readerObjects()) {
			switch {
			case !b.a.Points.Overlaps([]pointsto.Access{input}, b.a.Points.Own(site).Reads):
			case !b.follows(site, stops...) && !(b.carries(site) && b.follows(site, rewinds...)):
			case o.Variable != nil && library.StdinFile.Names(o.Variable) && !b.a.lendsStdin:
				b.Source.SharesStdin = true
			default:
				b.object(iteration.Refuse(b.Where(site), "another reader may go on from where %s leaves its input", b.Source.Text))
			}
		}
	}
	return nil
}

// inputs returns the memory that holds a position in what the reader reads, below all wrappers: files and buffers.
func (b *builder) inputs() []pointsto.Access {
	return slices.DeleteFunc(slices.Clone(b.reader), func(a pointsto.Access) bool {
		o := a.Loc.Object
		if o.Site.Stmt != nil && library.RoleOf(o.Site.Stmt) == library.Wrap {
			return true
		} else if o.Kind == pointsto.Wild {
			return o.Variable == nil && !o.External || o.IsError()
		}
		named := ir.NamedOf(a.Loc.Type)
		return o.Kind != pointsto.Storage || named == nil || b.Program.Package(named.Obj().Pkg()) != nil
	})
}

// carries reports whether an operand of site may be left over from an earlier turn of a loop around it.
func (b *builder) carries(site pointsto.Site) bool {
	g := b.Program.Graph(site.Frame.Func)
	vars := site.Stmt.Uses()
	for i := 0; i < len(vars); i++ {
		for loop := g.LoopOf(site.Stmt); loop != nil; loop = g.LoopOf(loop) {
			if g.LiveAt(loop, vars[i]) && slices.ContainsFunc(g.Defs[vars[i]], func(def *ir.Stmt) bool { return g.Inside(def, loop) }) {
				return true
			}
		}
		for _, def := range g.Defs[vars[i]] {
			for _, v := range def.Uses() {
				if b.a.Points.HoldsReference(v.Typ) && !slices.Contains(vars, v) && (def.Op == ir.Copy || def.Op == ir.Convert || library.RoleOf(def) == library.Wrap) {
					vars = append(vars, v)
				}
			}
		}
	}
	return false
}

// renewals returns the sites after which the script surely holds new memory in place of the given.
//
// Passing the statement that allocates it does that. So does a call that may allocate it, if the older memory cannot
// come back out of that call: it is neither passed in, nor kept in a package's variable.
func (b *builder) renewals(memory []pointsto.Access) []pointsto.Site {
	points := b.a.Points
	return slices.DeleteFunc(allocations(memory), func(site pointsto.Site) bool {
		for f := site.Frame; f.Caller.Frame != nil && !b.aroundLoop(f); f = f.Caller.Frame {
			for s := range ir.All(f.Func.Body) {
				if s.Op != ir.Load && s.Op != ir.Lookup && s.Op != ir.Range && !s.IsBuiltin(ir.Receive) {
					continue
				}
				older := func(a pointsto.Access) bool { return a.Loc.Object.Site.Under(f) == nil }
				if slices.ContainsFunc(points.Own(pointsto.Site{Frame: f, Stmt: s}).Reads, older) && b.mayGive(f, s.Dst, memory) {
					return true
				}
			}
			if b.mayGive(f, slices.Concat(f.Func.Params, f.Func.Free), memory) {
				return true
			}
		}
		return false
	})
}

// mayGive reports whether any of the frame's registers may lead to the memory.
func (b *builder) mayGive(f *pointsto.Frame, vars []*ir.Var, memory []pointsto.Access) bool {
	return slices.ContainsFunc(vars, func(v *ir.Var) bool {
		return b.a.Points.Overlaps(memory, b.reachFrom(pointsto.Site{Frame: f}, v))
	})
}

// aroundLoop reports whether the loop runs during the frame.
func (b *builder) aroundLoop(f *pointsto.Frame) bool {
	return slices.ContainsFunc(b.Loop.Sites(), func(loop pointsto.Site) bool { return loop.Under(f) != nil })
}

// takesStdin reports whether site loads standard input for more than asking what kind of file it is.
func (a *analyzer) takesStdin(site pointsto.Site) bool {
	s := site.Stmt
	if s.Op != ir.Load {
		return false
	}
	isStdin := func(read pointsto.Access) bool {
		v := read.Loc.Object.Variable
		return v != nil && library.StdinFile.Names(v) && read.Loc.Object.Kind == pointsto.Storage
	}
	return ir.NamedOf(s.Dst[0].Typ) != nil && library.File.IsType(ir.NamedOf(s.Dst[0].Typ)) && slices.ContainsFunc(a.Points.Own(site).Reads, isStdin) &&
		slices.ContainsFunc(a.Graph(site.Frame.Func).Uses[s.Dst[0]], func(use *ir.Stmt) bool { return library.RoleOf(use) != library.Inspect })
}
