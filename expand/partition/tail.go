package partition

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A piece may be keyed but for some statements that need the order of the rows, and that give nothing back to the keys.
// Those are its tail. The keyed commit, its front, hands them their operands, and they run later, in row order:
//
//	_, ok = lookup size, tag              front:  ok = slot.hasSize
//	if !ok { tags = append(tags, tag) }           if !ok { tail.add(ticket).tag = tag }
//	update size, tag, ...                         slot.size = ...
//	                                      tail:   tags = append(tags, row.tag)
//
// A tail that only updates maps under another key is a keyed piece itself, a relay, so one key may feed a second:
//
//	sold[pair]++; best[shop] = max(best[shop], sold[pair])
//
// Statements of the tail that stand together make a site, for which the front adds one entry.

// asKeyedWithTail tries all the maps that a piece updates as its tables, and then those of each key.
func (e *expander) asKeyedWithTail(p *piece) bool {
	keys := []ir.Value{nil}
	for _, s := range p.stmts {
		if table, key := tableAccess(s); s.Op == ir.Update && e.TimeOf(table) == iteration.Fixed && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		var tables []ir.Value
		for _, s := range p.stmts {
			if table, k := tableAccess(s); s.Op == ir.Update && e.TimeOf(table) == iteration.Fixed && (key == nil || k == key) {
				tables = append(tables, table)
			}
		}
		trial := e.newPiece(p.stmts)
		trial.tail = e.tailOf(p, tables)
		tail := slices.DeleteFunc(slices.Clone(p.stmts), func(s *ir.Stmt) bool { return !trial.tail[s] })
		splitsSum := slices.ContainsFunc(tail, e.IsSum) && slices.ContainsFunc(trial.front(), e.IsProduct) // Go might have fused them.
		if len(tail) == 0 || splitsSum || !e.sitesAreClosed(trial) {
			continue
		}
		relay := e.relayOf(tail)
		if relay != nil {
			trial.checks = relay.checks
		}
		if (relay != nil || e.mayLag(trial, tail)) && e.asKeyed(trial) == nil {
			*p = *trial
			for _, c := range append(p.cases, p) {
				c.relay = relay
			}
			return true
		}
	}
	return false
}

// relayOf returns a tail as a keyed piece, or nil. It may write only its tables, since the front could give two of its keys
// the same memory.
func (e *expander) relayOf(tail []*ir.Stmt) *piece {
	p := e.newPiece(tail)
	if e.asApart(p) != nil || p.Kind != stage.Keyed || p.cases != nil ||
		slices.ContainsFunc(tail, func(s *ir.Stmt) bool { return p.tableOf(s) < 0 && len(e.Effects(s).Writes) > 0 }) {
		return nil
	}
	return p
}

// inSlot reports whether s touches a table of the piece or of its relay.
func (p *piece) inSlot(s *ir.Stmt) bool {
	return p.tableOf(s) >= 0 || p.relay != nil && p.relay.tableOf(s) >= 0
}

// front returns the statements that are not in the tail.
func (p *piece) front() []*ir.Stmt {
	return slices.DeleteFunc(slices.Clone(p.stmts), func(s *ir.Stmt) bool { return p.tail[s] })
}

// tailOf returns the statements that cannot belong to a key of the tables, with all that depends on them.
// It returns none if that would include an access to the tables.
func (e *expander) tailOf(p *piece, tables []ir.Value) map[*ir.Stmt]bool {
	inTable := func(s *ir.Stmt) bool { table, _ := tableAccess(s); return slices.Contains(tables, table) }
	older := func(a pointsto.Access) bool { return !e.Loop.Holds(e.Program, a.Loc.Object.Site) }
	tail := map[*ir.Stmt]bool{}
	var work []*ir.Stmt
	for _, s := range p.stmts {
		effects := e.Effects(s)
		if effects.World || e.Leaves(s) || s.Exits || effects.Exits || slices.ContainsFunc(slices.Concat(s.Uses(), s.Dst), e.carried) ||
			!inTable(s) && slices.ContainsFunc(e.Shared(effects.Writes), older) {
			tail[s], work = true, append(work, s)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		t := work[0]
		if inTable(t) {
			return nil
		}
		for _, s := range p.stmts {
			if !tail[s] && (slices.ContainsFunc(t.Defs(), func(v *ir.Var) bool { return slices.Contains(slices.Concat(s.Uses(), s.Dst), v) }) ||
				e.Graph.Inside(s, t) || t.Op == ir.Break && e.skips(t, s) || e.Points.Conflict(e.Effects(t), e.Effects(s))) {
				tail[s], work = true, append(work, s)
			}
		}
	}
	return tail
}

// carried reports whether v is a variable of the script's that the loop changes.
func (e *expander) carried(v *ir.Var) bool {
	return e.Inputs[v] != nil && e.TimeOf(v) == iteration.State
}

// skips reports whether a Break decides if s runs, or if it runs again.
func (e *expander) skips(jump, s *ir.Stmt) bool {
	return e.Graph.Inside(s, jump.Target) && (e.Graph.Before(jump, s) || jump.Target.IsLoop())
}

// sites divides the outermost statements of a tail into sites. A statement waits, to join a later one's site, past those
// of the front that neither jump nor change its operands. No other dependence can lead from it to the front.
func (e *expander) sites(p *piece) [][]*ir.Stmt {
	var sites [][]*ir.Stmt
	var walk func(list []*ir.Stmt)
	walk = func(list []*ir.Stmt) {
		var open []*ir.Stmt
		for _, s := range list {
			if p.tail[s] {
				open = append(open, s)
				continue
			}
			if len(open) > 0 && ir.Any([]*ir.Stmt{s}, func(t *ir.Stmt) bool {
				return p.tail[t] || t.Op == ir.Break && !e.Graph.Inside(t.Target, s) || e.committed(t) && slices.ContainsFunc(t.Defs(), func(v *ir.Var) bool {
					return ir.Any(open, func(use *ir.Stmt) bool { return slices.Contains(use.Uses(), v) })
				})
			}) {
				sites, open = append(sites, open), nil
			}
			walk(s.Body)
			walk(s.Else)
		}
		if len(open) > 0 {
			sites = append(sites, open)
		}
	}
	walk(e.Body)
	return sites
}

// sitesAreClosed reports whether no jump, and no register that it defines, leads out of any site.
func (e *expander) sitesAreClosed(p *piece) bool {
	for _, site := range e.sites(p) {
		outside := func(s *ir.Stmt) bool {
			return !slices.ContainsFunc(site, func(top *ir.Stmt) bool { return e.Graph.Inside(s, top) })
		}
		if ir.Any(site, func(s *ir.Stmt) bool {
			return s.Op == ir.Break && outside(s.Target) || p.tail[s] && slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool {
				return !e.Outer(v) && slices.ContainsFunc(slices.Concat(e.Graph.Uses[v], e.Graph.Defs[v]), outside)
			})
		}) {
			return false
		}
	}
	return true
}

// mayLag reports whether some statements of a piece may run on the script's goroutine, in row order, but out of step with
// the rest of the commit. They must not leave the loop. They may panic, or end the program, only if they hold all its
// output, nothing that runs after a panic can tell how far the rest has got, and the rest is sure to end.
func (e *expander) mayLag(p *piece, stmts []*ir.Stmt) bool {
	unending := func(s *ir.Stmt) bool { return e.Code().Bound(s).Ending == analysis.Unproved }
	outputs, exits := false, false
	for _, s := range stmts {
		effects := e.Effects(s)
		if e.mayStop(s) || effects.Caller || effects.Syncs || unending(s) {
			return false
		}
		outputs, exits = outputs || effects.World, exits || s.Exits || effects.Exits
	}
	probed := &piece{Piece: new(stage.Piece), stmts: stmts}
	if !exits && e.foreseePanics(probed, nil) == nil {
		p.checks = append(p.checks, probed.checks...)
		return true
	}
	if exits && (len(p.tail) == 0 || len(e.sites(p)) > 1) { // The front cannot tell a later site that the row has ended.
		return false
	}
	return outputs && !e.Resumes && !slices.ContainsFunc(e.Graph.Stmts, func(s *ir.Stmt) bool {
		return !slices.Contains(stmts, s) && (unending(s) || e.Points.Conflict(&e.Program.Deferred, e.Effects(s)))
	})
}

// A tailWriter makes the tail of a keyed piece, as the sites of its commit come.
type tailWriter struct {
	*stage.Piece
	number int
	entry  *record
	ticket *ir.Place // in the front's entry
}

var ticketType = types.Typ[types.Int32]

// postpone moves statements of the commit to the tail, and returns those that hand it their operands.
// Key is where the front finds the key of a relay.
func (c *committer) postpone(list []*ir.Stmt, key *ir.Place) []*ir.Stmt {
	t, at := c.tail, list[0]
	var front []*ir.Stmt
	list = ir.Delete(list, func(s *ir.Stmt) bool {
		received := s.Op == ir.Load && s.Place.Root == ir.Value(c.piece.Row)
		if received {
			front = append(front, s)
		}
		return received
	})
	ticket := load(at, &ir.Var{Typ: ticketType}, t.ticket)
	add := special(at, ir.RowAdd, t.number, &ir.Var{Name: "later", Typ: t.entry.writer.Typ}, ticket.Dst[0])
	if key != nil {
		received := load(at, &ir.Var{Name: "key", Typ: key.Typ}, key)
		add.Args, front = []ir.Value{received.Dst[0], ticket.Dst[0]}, append(front, received)
	}
	add.Keys, front = []int{len(t.Cases)}, append(front, ticket, add)
	site, g := at.Derive(ir.Block, nil), ir.NewGraph(list)
	received := map[*ir.Var]*ir.Var{}
	for _, s := range g.Stmts {
		for _, v := range s.Uses() {
			if len(g.Defs[v]) > 0 || v == t.SlotVar || c.Outer(v) || c.TimeOf(v) == iteration.Fixed {
				continue
			}
			if received[v] == nil {
				step := t.entry.add(nameOf(v, front), v.Typ)
				received[v] = &ir.Var{Name: v.Name, Typ: v.Typ}
				front = append(front, store(at, field(add.Dst[0], step), v))
				site.Body = append(site.Body, load(at, received[v], field(t.Row, append(slices.Clone(t.entry.prefix), step)...)))
			}
			s.Substitute(v, received[v])
		}
	}
	site.Body, t.Cases = append(site.Body, list...), append(t.Cases, site)
	c.adds[t.Piece] = append(c.adds[t.Piece], add)
	return front
}

// nameOf returns a register's name, or that of the field which one of the statements loads it from.
func nameOf(v *ir.Var, stmts []*ir.Stmt) string {
	for _, s := range stmts {
		if s.Op == ir.Load && s.Dst[0] == v {
			name := s.Place.Path[len(s.Place.Path)-1].Field.Name()
			return cmp.Or(map[string]string{"Key": "key"}[name], name) // That field is the runtime's.
		}
	}
	return v.Name
}
