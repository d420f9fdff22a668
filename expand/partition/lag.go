package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// What an ordered commit writes to a gzip.Writer may be compressed later, on the workers, if nothing can tell. If it has no
// such writer, what its buffers pass on to their files may be written later. Adding to an output cannot tell, unless that is
// the file of a writer that lags. All else that acts outside the program waits first:
//
//	w.Write(line)                 w.Write(line)
//	either.Write(line)            lag.Before(either); either.Write(line)
//	os.Rename(a, b)               lag.Settle(); os.Rename(a, b)

// compressCost is about what a row costs to compress, in nanoseconds.
const compressCost = 1000

// findLag lets the ordered piece's compressors or buffers lag, and notes the statements that must wait for them.
func (e *expander) findLag() {
	i := slices.IndexFunc(e.pieces, func(p *piece) bool { return p.Kind == stage.Ordered })
	if i < 0 || e.pieces[i].Reports || e.Beside != nil || e.Program.Unnoted {
		return
	}
	p := e.pieces[i]
	if writers := e.writersOf(p, library.Compresses); writers != nil {
		e.lagCompressors(p, writers)
		return
	}
	// Ranks write their own output. In an inner loop, each run's deferred Leave would keep its stage until the function ends.
	if !e.Program.Cluster && (e.stage.Guarded || e.Program.Graph(e.Loop.Func).LoopOf(e.Loop.Stmt) == nil) {
		e.lag(p, stage.Buffers, e.writersOf(p, library.BuffersOutput))
	}
}

// writersOf returns the objects that p writes to, of the types that is accepts.
func (e *expander) writersOf(p *piece, is func(types.Type) bool) (writers []*pointsto.Loc) {
	for _, s := range p.stmts {
		for _, w := range e.Effects(s).Writes {
			if whole := w.Loc.Object.Whole(); is(whole.Type) && s.Mode == ir.Now && !slices.Contains(writers, whole) {
				writers = append(writers, whole)
			}
		}
	}
	return writers
}

// lagCompressors is lag for gzip writers, which the runtime must have seen made.
func (e *expander) lagCompressors(p *piece, writers []*pointsto.Loc) {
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
	if e.lag(p, stage.Compressors, writers) {
		e.Substituted, e.stage.ParallelCost = append(e.Substituted, values...), e.stage.ParallelCost+compressCost
	}
}

// lag lets some writers lag, and reports it, if they may lead to a file and not every row would wait for them.
func (e *expander) lag(p *piece, kind stage.Lag, writers []*pointsto.Loc) bool {
	c := laggards{expander: e, all: pointsto.Accesses(e.Points.Reach(writers))}
	c.beneath = slices.DeleteFunc(slices.Clone(c.all), func(a pointsto.Access) bool {
		return slices.ContainsFunc(writers, func(l *pointsto.Loc) bool { return l.Object.Site == a.Loc.Object.Site })
	})
	if !slices.ContainsFunc(c.beneath, func(a pointsto.Access) bool { return a.Loc.Object.External }) {
		return false
	}
	waits, gains := map[*ir.Stmt]stage.Wait{}, false
	for _, s := range p.stmts {
		waits[s] = c.waitOf(s)
		if waits[s] == stage.WaitAlways && !e.Speculated(s) && e.Graph.Dominates(s, e.Graph.Exit) {
			return false
		}
		gains = gains || waits[s] != stage.WaitAlways && e.Points.Overlaps(e.Effects(s).Writes, pointsto.Accesses(writers))
	}
	if gains {
		p.Lag, p.waits, p.Waits, e.stage.Guarded = kind, waits, map[*ir.Stmt]stage.Wait{}, true
	}
	return gains
}

// laggards decides which statements wait for some writers.
type laggards struct {
	*expander
	all, beneath []pointsto.Access // what the writers lead to, with and without themselves
}

func (c laggards) waitOf(s *ir.Stmt) stage.Wait {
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
func (c laggards) ownWait(site pointsto.Site) stage.Wait {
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
	return c.route(site.Frame.PointsTo(s.Args[0]), map[*pointsto.Loc]bool{})
}

// route says whether what is written to some writers may reach the file of one that lags, other than through a compressor.
func (c laggards) route(writers []*pointsto.Loc, seen map[*pointsto.Loc]bool) (wait stage.Wait) {
	for _, l := range writers {
		if seen[l] {
			continue
		}
		seen[l] = true
		switch {
		case library.Compresses(l.Type) || l.Type != nil && c.isScripts(l.Type) && !ir.Embeds(l.Type): // The script's methods are sites of their own.
		case l.Object.Kind == pointsto.Wild && makesWriter(l.Object.Site.Stmt): // It is the inside of one that is looked at by itself.
		case l.Object.Kind == pointsto.Box || library.Passes(l.Type):
			wait = max(wait, c.route(c.Points.Contents(l), seen))
		case l.Object.IsFile() && c.Points.Overlaps([]pointsto.Access{{Loc: l}}, c.beneath):
			wait = max(wait, stage.WaitIfBypassing)
		case c.Points.Overlaps(pointsto.Accesses(c.Points.Reach([]*pointsto.Loc{l})), c.beneath):
			return stage.WaitAlways
		}
	}
	return wait
}

// isScripts reports whether t, or what it points to, is a type that the script declares.
func (c laggards) isScripts(t types.Type) bool {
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
