package normalise

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A reader may keep a tally of the bytes that pass through it: a TeeReader in a hash, or the script's own Read in a count.
//
//	func (c *counter) Read(p []byte) (int, error) { n, err := c.r.Read(p); c.bytes += n; return n, err }
//
// Reading ahead changes when and in what pieces they pass. Once the input has been read to its end, the tally is the
// same however that was done. So the script may look at it only then.

// passesOn reports whether f is a Read that gives what one other Read gives, and only adds that to tallies.
func (b *builder) passesOn(f *pointsto.Frame) bool {
	if fn := f.Func; fn.Syntax == nil { // It is the wrapper by which an interface calls the method.
		return !ir.Any(fn.Body, func(s *ir.Stmt) bool { return !b.allPassOn(pointsto.Site{Frame: f, Stmt: s}) })
	} else if !fn.Implements([]string{library.Read}) || f.Recursive || fn.HasDefer || len(fn.Params) != 2 {
		return false
	} else if ir.Embeds(fn.Params[0].Typ) && unpacks(b.reader) { // The runtime goes straight to an embedded decompressor.
		return false
	}
	body, g := f.Func.Body, b.Program.Graph(f.Func)
	at := slices.IndexFunc(body, func(s *ir.Stmt) bool { return s.Op == ir.Call })
	if at < 0 || len(body[at].Args) != 2 || len(body[at].Dst) != 2 || calleeName(body[at]) != library.Read {
		return false
	}
	// Each register is set once, so what it stands for is known everywhere.
	const buffer, count, failure, bytes, total = 1, 2, 3, 4, 5
	read := body[at]
	kinds := map[ir.Value]int{f.Func.Params[1]: buffer, read.Dst[0]: count, read.Dst[1]: failure}
	is := func(values []ir.Value, want ...int) bool {
		return slices.EqualFunc(values, want, func(v ir.Value, kind int) bool { return kinds[v] == kind })
	}
	for i, s := range body {
		site, kind := pointsto.Site{Frame: f, Stmt: s}, 0
		switch {
		case s == read:
			if !is(s.Args, 0, buffer) || !isFieldOf(g, s.Args[0], f.Func.Params[0]) || !b.allPassOn(site) {
				return false
			}
			continue
		case s.Op == ir.Return:
			return i > at && is(s.Args, count, failure)
		case s.Op == ir.Copy, s.Op == ir.Convert && ir.Is(s.Dst[0].Typ, types.IsInteger) && b.a.Script.Sizes.Sizeof(s.Dst[0].Typ) >= 4:
			kind = kinds[s.Args[0]]
		case (s.Op == ir.Load || s.Op == ir.Addr) && s.Place.Kind != ir.Elem:
		case s.Op == ir.Slice && s.Args[1] == nil && s.Args[3] == nil && kinds[s.Args[0]] == buffer && kinds[s.Args[2]] == count:
			kind = bytes
		case s.Op == ir.Binary && s.Tok == token.ADD && is(s.Args, 0, count) && ir.Is(s.Dst[0].Typ, types.IsInteger):
			kind = total
		case s.Op == ir.Store && is(s.Args, total):
			if !addsTo(g, s) {
				return false
			}
		case s.Op == ir.Call && calleeName(s) == library.Write && is(s.Args, 0, bytes) && b.onlyHashes(site, s.Args[0]):
		default:
			return false
		}
		if kind != 0 && kinds[s.Dst[0]] == 0 {
			kinds[s.Dst[0]] = kind
		} else if len(s.Dst) > 0 && kinds[s.Dst[0]] != 0 {
			return false
		}
	}
	return false
}

// isFieldOf reports whether v is one of a receiver's own fields, or its address. A source that is kept anywhere else
// need not be among what the reader reaches, and its other uses would go unseen.
func isFieldOf(g *ir.Graph, v ir.Value, receiver *ir.Var) bool {
	def := g.Def(v)
	return def != nil && (def.Op == ir.Load || def.Op == ir.Addr) && def.Place.Kind != ir.Elem && def.Place.Root == receiver &&
		len(def.Place.Path) == 1 && def.Place.Path[0].Field != nil
}

func (b *builder) allPassOn(site pointsto.Site) bool {
	return !slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool { return f.Recursive || !b.passesOn(f) })
}

func calleeName(s *ir.Stmt) string {
	if ref, ok := s.Callee.(*ir.FuncRef); ok && ref.Object.Signature().Recv() != nil {
		return ref.Object.Name()
	} else if s.Method != nil {
		return s.Method.Name()
	}
	return ""
}

// addsTo reports whether a Store puts back a sum whose first term is what the same field or variable held.
func addsTo(g *ir.Graph, store *ir.Stmt) bool {
	sum := g.Def(store.Args[0])
	if sum == nil || sum.Op != ir.Binary || g.Def(sum.Args[0]) == nil || g.Def(sum.Args[0]).Op != ir.Load {
		return false
	}
	return samePlace(g, g.Def(sum.Args[0]).Place, store.Place)
}

func samePlace(g *ir.Graph, p, q *ir.Place) bool {
	root, _ := p.Root.(*ir.Var)
	return p.Kind == ir.Deref && q.Kind == ir.Deref && p.Root == q.Root && len(g.Defs[root]) <= 1 &&
		slices.EqualFunc(p.Path, q.Path, func(x, y ir.Step) bool { return x.Field != nil && x.Field == y.Field })
}

// onlyHashes reports whether a writer is a hash, or passes its bytes on to different hashes and nothing else.
func (b *builder) onlyHashes(site pointsto.Site, writer ir.Value) bool {
	return !slices.ContainsFunc(b.reachFrom(site, writer), func(a pointsto.Access) bool {
		made := a.Loc.Object.Site
		if made.Stmt == nil || library.RoleOf(made.Stmt) != library.Fan {
			return made.Stmt == nil || library.RoleOf(made.Stmt) != library.Hash
		}
		var fed []pointsto.Access
		return made.Stmt.Spread || slices.ContainsFunc(made.Stmt.Args, func(v ir.Value) bool {
			twice := b.Points.Overlaps(fed, b.reachFrom(made, v))
			fed = append(fed, b.reachFrom(made, v)...)
			return twice
		})
	})
}

// inPassingRead reports whether site runs within a Read of the script's that passes bytes on to the loop's reader.
func (b *builder) inPassingRead(site pointsto.Site) bool {
	for f := site.Frame; f.Caller.Frame != nil; f = f.Caller.Frame {
		if len(f.Caller.Library()) > 0 && b.onReader(f.Caller) {
			return b.passesOn(f)
		}
	}
	return false
}

// checkTallies makes sure that nothing sees a tally that is kept under the reader, unless all the input has been read.
// It returns their memory.
func (b *builder) checkTallies() (tallies []pointsto.Access, _ *iteration.Refusal) {
	points := b.a.Points
	fed := map[*ir.Stmt][]pointsto.Access{}
	var feeders []pointsto.Site
	for _, made := range allocations(b.reader) {
		if library.Tees(made.Stmt) {
			if !b.onlyHashes(made, made.Stmt.Args[1]) {
				return nil, iteration.Refuse(points.Pos(made), "what %s reads is copied here to something other than a hash", b.Source.Text)
			}
			feeders, fed[made.Stmt] = append(feeders, made), append(fed[made.Stmt], b.reachFrom(made, made.Stmt.Args[1])...)
		}
	}
	for _, f := range points.Frames {
		for _, s := range f.Func.Body {
			if site := (pointsto.Site{Frame: f, Stmt: s}); f.Func.Syntax != nil && (s.Op == ir.Store || calleeName(s) == library.Write) && b.inPassingRead(site) {
				feeders, fed[s] = append(feeders, site), append(fed[s], points.Own(site).Writes...)
			}
		}
	}
	for _, site := range feeders {
		if points.Overlaps(tallies, fed[site.Stmt]) {
			return nil, iteration.Refuse(points.Pos(site), "what %s reads is added twice to one hash or count", b.Source.Text)
		}
		tallies = append(tallies, fed[site.Stmt]...)
		delete(fed, site.Stmt)
	}
	// A decompressor reads ahead of its own accord, so only buffers may stand above a tally.
	passes := func(made pointsto.Site) bool {
		return library.Tees(made.Stmt) || library.RoleOf(made.Stmt) == library.Fan
	}
	if tallies != nil && (!b.onlyBuffersAbove(tallies, passes) || b.a.Deferred.Recovers || b.Beside != nil) {
		return nil, iteration.Refuse(b.read.Pos, "a hash or count of what %s reads could tell how far it has read ahead", b.Source.Text)
	}
	for i := range tallies {
		// The reader's own methods use all that lies under it, and so does closing it. To make another reader counts.
		for _, site := range b.a.Touching(tallies[i : i+1]) {
			if !b.onReader(site) && !b.inPassingRead(site) && !closes(site) && b.followsEarlyEnd(site, b.renewals(tallies[i:i+1])) {
				return nil, iteration.Refuse(points.Pos(site), "this may tell how far %s has read ahead, if its input has not come to its end", b.Source.Text)
			}
		}
	}
	return tallies, nil
}

// followsEarlyEnd reports whether site may run once the loop has begun, though its reader has not met the end of its input.
func (b *builder) followsEarlyEnd(site pointsto.Site, renewals []pointsto.Site) bool {
	for at := site; at.Frame != nil; at = at.Frame.Caller {
		if at.Stmt.Mode != ir.Now { // Any row may panic.
			return true
		}
	}
	g, early := b.Program.Graph(b.Loop.Func), b.beforeEnd()
	return slices.ContainsFunc(b.Loop.Frames, func(f *pointsto.Frame) bool {
		return early[site.Under(f)] && b.follows(site, renewals...) || slices.ContainsFunc(append(slices.Clone(g.Stmts), g.Exit), func(exit *ir.Stmt) bool {
			return early[exit] && (exit == g.Exit || exit.Op == ir.Return) && b.a.Points.MayFollow(site, pointsto.Site{Frame: f, Stmt: exit}, renewals...)
		})
	})
}

// beforeEnd returns the statements of the loop's function that can run after it has begun, on a path where no test has
// shown that the reader met the end of its input: `err == io.EOF` of a read, or `Err() == nil` once Scan has failed.
func (b *builder) beforeEnd() map[*ir.Stmt]bool {
	g, f := b.Program.Graph(b.Loop.Func), b.Loop.Frames[0]
	call := func(v ir.Value, at *ir.Stmt) library.Role { // of the loop's reader, whose last result v is at that statement
		for def := g.Reaching(v, at); def != nil; def = g.Reaching(v, def) {
			if def.Op == ir.Copy {
				v = def.Args[0]
			} else if def.Op == ir.Call && def.Dst[len(def.Dst)-1] == v && b.onOnlyReader(pointsto.Site{Frame: f, Stmt: def}) {
				return library.RoleOf(def)
			} else {
				break
			}
		}
		return ""
	}
	isEOF := func(v ir.Value) bool {
		def := g.Def(v)
		if def == nil || def.Op != ir.Load {
			return false
		}
		root, _ := def.Place.Root.(*ir.Var)
		return root != nil && root.Global && library.EOF.Names(root.Object)
	}
	early := map[*ir.Stmt]bool{}
	type state struct {
		at      *ir.Stmt
		stopped bool // Scan has returned false
	}
	seen := map[state]bool{}
	for work := []state{{at: b.Loop.Stmt}}; len(work) > 0; work = work[1:] {
		g.SearchAt([]*ir.Stmt{work[0].at}, func(s *ir.Stmt) bool {
			stopped := work[0].stopped
			if seen[state{s, stopped}] {
				return false
			} else if seen[state{s, stopped}], early[s] = true, true; s.Op != ir.If {
				return true
			}
			cond, holds := s.Args[0], true
			test := g.Def(cond)
			if test != nil && test.Op == ir.Unary {
				cond, holds, test = test.Args[0], false, g.Def(test.Args[0])
			}
			compares := test != nil && (test.Op == ir.Binary && ir.IsError(test.Args[0].Type()) || library.RoleOf(test) == library.IsError)
			holds = holds != (compares && test.Tok == token.NEQ)
			yes, no := state{g.Branch(s, holds), stopped}, state{g.Branch(s, !holds), stopped}
			switch {
			case call(cond, s) == library.Scan:
				no.stopped = true
				work = append(work, yes, no)
			case compares && isEOF(test.Args[1]) && call(test.Args[0], test).Reads(),
				compares && stopped && ir.IsZero(test.Args[1]) && call(test.Args[0], test) == library.Err:
				work = append(work, no)
			default:
				return true
			}
			return false
		})
	}
	return early
}

// onOnlyReader is onReader for a receiver that can be no other reader, nor an older one from the same statement.
func (b *builder) onOnlyReader(site pointsto.Site) bool {
	g := b.Program.Graph(b.Loop.Func)
	v, _ := site.Stmt.Args[0].(*ir.Var)
	return b.onReader(site) && v != nil && len(g.Defs[v]) <= 1 && b.copier.Vars[v] == b.read.Args[0]
}
