package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// What an ordered commit writes to a gzip.Writer may be compressed later, on the workers, if nothing can tell. Adding to
// an output cannot, unless that is the compressor's own file. All else that acts outside the program waits first:
//
//	w.Write(line)                 w.Write(line)
//	either.Write(line)            compress.Before(either); either.Write(line)
//	os.Rename(a, b)               compress.Settle(); os.Rename(a, b)

// compressCost is about what a row costs to compress, in nanoseconds.
const compressCost = 1000

// findCompressors lets the ordered piece's compressors lag, and notes the statements that must wait for them.
func (e *expander) findCompressors() {
	i := slices.IndexFunc(e.pieces, func(p *piece) bool { return p.Kind == stage.Ordered })
	if i < 0 || e.pieces[i].Reports || e.Beside != nil || e.Program.Unnoted {
		return
	}
	p, c := e.pieces[i], compressors{expander: e}
	var writers []*pointsto.Loc
	for _, s := range p.stmts {
		for _, w := range e.Effects(s).Writes {
			if whole := w.Loc.Object.Whole(); library.Compresses(whole.Type) && s.Mode == ir.Now && !slices.Contains(writers, whole) {
				writers = append(writers, whole)
			}
		}
	}
	// One that is made in the loop has an object in this analysis too. The whole program's stands for it.
	older := slices.DeleteFunc(slices.Clone(writers), func(l *pointsto.Loc) bool { return e.Points.Allocates(l.Object) })
	if len(older) == 0 {
		return
	}
	values, refused := e.Program.Objects.Check(library.FormOf(older[0].Type), older)
	if refused != nil || slices.ContainsFunc(writers, func(l *pointsto.Loc) bool {
		return !slices.ContainsFunc(older, func(m *pointsto.Loc) bool { return m.Object.Site.Stmt.Node == l.Object.Site.Stmt.Node })
	}) {
		return
	}
	c.all = iteration.Accesses(e.Points.Reach(writers))
	c.beneath = slices.DeleteFunc(slices.Clone(c.all), func(a pointsto.Access) bool {
		return slices.ContainsFunc(writers, func(l *pointsto.Loc) bool { return l.Object.Site == a.Loc.Object.Site })
	})
	if !slices.ContainsFunc(c.beneath, func(a pointsto.Access) bool { return a.Loc.Object.External }) {
		return
	}
	waits, gains := map[*ir.Stmt]stage.Wait{}, false
	for _, s := range p.stmts {
		waits[s] = c.waitOf(s)
		if waits[s] == stage.WaitAlways && !e.Speculated(s) && e.Graph.Dominates(s, e.Graph.Exit) {
			return
		}
		gains = gains || waits[s] != stage.WaitAlways && e.Points.Overlaps(e.Effects(s).Writes, iteration.Accesses(writers))
	}
	if gains {
		p.waits, p.Waits, e.stage.Guarded = waits, map[*ir.Stmt]stage.Wait{}, true
		e.Substituted, e.stage.ParallelCost = append(e.Substituted, values...), e.stage.ParallelCost+compressCost
	}
}

type compressors struct {
	*expander
	all, beneath []pointsto.Access // what the writers lead to, with and without themselves
}

func (c compressors) waitOf(s *ir.Stmt) stage.Wait {
	own, wait := c.Site(s), stage.WaitNever
	if s.Mode == ir.Deferred {
		return wait
	}
	if analysis.Within(own, func(site pointsto.Site) bool {
		w, fn := c.ownWait(site), site.Frame.Func
		wait = max(wait, w)
		// The runtime can be shown only the writer of s itself. A library's method is called on that by a function with no text.
		shown := site == own || site.Frame.Caller == own && s.Method != nil && fn.Syntax == nil && isFollowed(fn.Params[0].Typ)
		return w == stage.WaitAlways || w == stage.WaitIfBypassing && !shown
	}) {
		return stage.WaitAlways
	}
	return wait
}

// ownWait is waitOf for a site by itself, without the script's functions that it calls.
func (c compressors) ownWait(site pointsto.Site) stage.Wait {
	e, s, specs := c.Points.Own(site), site.Stmt, site.Library()
	touches := c.Points.Overlaps(c.all, slices.Concat(e.Reads, e.Writes))
	switch {
	case s.Exits || e.Exits || e.Syncs || e.Opaque.Stmt != nil:
		return stage.WaitAlways
	case !e.World && !touches:
		return stage.WaitNever
	case len(specs) == 0 || slices.ContainsFunc(specs, func(f *library.Func) bool { return !f.OnlyAdds() }):
		return stage.WaitAlways
	case slices.ContainsFunc(specs, func(f *library.Func) bool { return f.Uses != library.Arg(0) }): // No operand says where it writes.
		prints := library.RoleOf(s) == library.Print && slices.ContainsFunc(c.beneath, func(a pointsto.Access) bool { return a.Loc.Object.Library != "" })
		if touches || prints {
			return stage.WaitAlways
		}
		return stage.WaitNever
	case !touches:
		return stage.WaitNever
	case len(s.Args) == 0 || s.Method == nil && library.Of(s) == nil: // It is a function value.
		return stage.WaitAlways
	}
	return c.route(c.Points.PointsTo(c.Points.Ref(site.Frame, s.Args[0])), map[*pointsto.Loc]bool{})
}

// route says whether what is written to some writers may get under a compressor without going through it.
func (c compressors) route(writers []*pointsto.Loc, seen map[*pointsto.Loc]bool) (wait stage.Wait) {
	for _, l := range writers {
		if seen[l] {
			continue
		}
		seen[l] = true
		switch {
		case library.Compresses(l.Type) || l.Type != nil && c.isScripts(l.Type): // The script's methods are sites of their own.
		case l.Object.Kind == pointsto.Wild && makesWriter(l.Object.Site.Stmt): // It is the inside of one that is looked at by itself.
		case l.Object.Kind == pointsto.Box || library.Passes(l.Type):
			wait = max(wait, c.route(c.Points.Contents(l), seen))
		case l.Object.IsFile() && c.Points.Overlaps([]pointsto.Access{{Loc: l}}, c.beneath):
			wait = max(wait, stage.WaitIfBypassing)
		case c.Points.Overlaps(iteration.Accesses(c.Points.Reach([]*pointsto.Loc{l})), c.beneath):
			return stage.WaitAlways
		}
	}
	return wait
}

// isScripts reports whether t, or what it points to, is a type that the script declares.
func (c compressors) isScripts(t types.Type) bool {
	named := ir.NamedOf(t)
	return named != nil && c.Program.Package(named.Obj().Pkg()) != nil
}

// isFollowed reports whether t points to a writer from which the runtime can find the file.
func isFollowed(t types.Type) bool {
	named := ir.NamedOf(t)
	return named != nil && (library.File.IsType(named) || library.Passes(named))
}

func makesWriter(s *ir.Stmt) bool {
	if s == nil || library.Of(s) == nil || len(s.Dst) == 0 || ir.NamedOf(s.Dst[0].Typ) == nil {
		return false
	}
	made := ir.NamedOf(s.Dst[0].Typ)
	return library.Compresses(made) || library.Passes(made)
}
