package partition

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A committer copies one piece from the iteration, with as much of the control around it as it needs.
type committer struct {
	*expander
	piece         *piece
	number        int
	sends, starts map[*ir.Stmt][]*ir.Stmt
	targets       map[*ir.Stmt]*ir.Stmt
	slots         map[ir.Value]slot // by table

	block *ir.Stmt // the commit of the case that is being copied
	tail  *tailWriter
	sites [][]*ir.Stmt
	adds  map[*stage.Piece][]*ir.Stmt // of the entries, by case
}

// sendElements makes prepare put each row's value straight into the chunked variable's storage.
func (c *committer) sendElements() {
	for _, f := range c.piece.folds {
		value := f.op.Args[f.operand]
		add := special(f.op, ir.RowAdd, c.number, &ir.Var{Typ: types.NewPointer(value.Type())})
		if c.piece.Kind == stage.Group {
			add.Args = []ir.Value{f.op.Args[1]}
		}
		c.sends[f.op] = append(c.sends[f.op], add, store(f.op, &ir.Place{Kind: ir.Deref, Root: add.Dst[0], Typ: value.Type()}, value))
	}
}

// commit copies the cases of one stage.Piece, and adds its tail to the stage if it has one.
func (c *committer) commit(cases []*piece) {
	p := c.piece
	entry := c.newRecord("Row", "row")
	p.Entry, p.Row, c.adds = entry.named, entry.reader, map[*stage.Piece][]*ir.Stmt{}
	if p.Kind == stage.Keyed {
		c.slots = map[ir.Value]slot{}
		c.makeSlot(p.Piece, entry)
	}
	var ticket ir.Step
	if p.Once || len(p.tail) > 0 {
		ticket = entry.add("ticket", ticketType)
		c.startTail(field(entry.reader, entry.prefix[0], ticket))
	}
	for i, q := range cases {
		c.piece, entry.crossed = q, nil
		add := special(q.entry, ir.RowAdd, c.number, entry.writer)
		add.Keys, c.adds[p.Piece] = []int{i}, append(c.adds[p.Piece], add)
		if p.Kind == stage.Keyed {
			add.Args = []ir.Value{c.keyOf(q)}
		}
		c.sends[q.entry] = append(c.sends[q.entry], add)
		if c.tail != nil {
			next := special(q.entry, ir.RowTicket, c.tail.number, &ir.Var{Typ: ticketType})
			c.sends[q.entry] = append(c.sends[q.entry], next, store(q.entry, field(entry.writer, ticket), next.Dst[0]))
		}
		p.Cases = append(p.Cases, c.copyCase(entry))
	}
	for add, tag := range c.dispatch(p.Piece, entry) {
		at := cases[add.Keys[0]].entry
		c.sends[at] = slices.Insert(c.sends[at], slices.Index(c.sends[at], add)+1, tag)
	}
	if c.tail != nil {
		tags := c.dispatch(c.tail.Piece, c.tail.entry)
		if c.tail.Kind == stage.Tail {
			c.tail.Growing = growingAppends(c.tail.Piece)
		}
		p.Commit.Body = ir.Rewrite(p.Commit.Body, func(s *ir.Stmt) []*ir.Stmt {
			if tags[s] != nil {
				return []*ir.Stmt{s, tags[s]}
			}
			return []*ir.Stmt{s}
		})
	}
}

// keyOf returns a register that prepare can hash for a case's key.
func (c *committer) keyOf(p *piece) *ir.Var {
	key, isVar := cmp.Or(p.key, p.Key).(*ir.Var)
	if !isVar {
		key = &ir.Var{Typ: p.key.Type()}
		c.sends[p.entry] = append(c.sends[p.entry], p.entry.Derive(ir.Copy, key, p.key))
	}
	if key.Name == "" {
		key.Name = "key" // It is both hashed and sent.
	}
	return key
}

func (c *committer) startTail(ticket *ir.Place) {
	p, entry := c.piece, c.newRecord("Row", "row")
	tail := &stage.Piece{Kind: stage.Tail, Entry: entry.named, Row: entry.reader, Outputs: p.Outputs}
	if p.relay != nil {
		tail.Kind, tail.Relayed, tail.Tables, tail.Key, tail.KeyText = stage.Keyed, true, p.relay.Tables, p.relay.Key, c.SpellValue(p.relay.Key)
		c.makeSlot(tail, entry)
	}
	tail.State = c.stateNames(&piece{Piece: tail}, slices.DeleteFunc(c.stmtsOf(p), func(s *ir.Stmt) bool { return !p.Once && !p.tail[s] }))
	c.tail, c.sites = &tailWriter{tail, len(c.stage.Pieces), entry, ticket}, c.expander.sites(p)
	c.stage.Pieces = append(c.stage.Pieces, tail)
}

// copyCase returns the Block that commits an entry of the current case.
func (c *committer) copyCase(entry *record) *ir.Stmt {
	p := c.piece
	siblings := c.Body
	if parent := c.Graph.Parent[p.entry]; parent != nil && c.Graph.InElse(p.entry) {
		siblings = parent.Else
	} else if parent != nil {
		siblings = parent.Body
	}
	c.block = p.entry.Derive(ir.Block, nil)
	c.block.Body = c.list(siblings[slices.Index(siblings, p.entry):], entry)
	if p.rank != nil {
		p.Sieve.Rank = c.cross(p.rank, p.ranked, entry).Path[0].Field
	}
	if !p.Once {
		return c.block
	}
	front := p.entry.Derive(ir.Block, nil)
	front.Body = c.postpone([]*ir.Stmt{c.block}, nil)
	return front
}

// dispatch gives a piece the Commit that runs its cases. If there are several, it returns for the statement that adds each
// kind of entry one that marks it.
func (c *committer) dispatch(p *stage.Piece, entry *record) map[*ir.Stmt]*ir.Stmt {
	if p.Commit = p.Cases[0]; len(p.Cases) == 1 {
		p.Cases = nil
		return nil
	}
	at, tag, tags := p.Cases[0], entry.add("kind", ticketType), map[*ir.Stmt]*ir.Stmt{}
	p.Commit = at.Derive(ir.Block, nil)
	for i, block := range p.Cases {
		add, number := c.adds[p][i], &ir.Const{Typ: ticketType, Val: ir.Int(i).Val}
		kind := load(at, &ir.Var{Typ: ticketType}, field(entry.reader, append(slices.Clone(entry.prefix), tag)...))
		test := at.DeriveTest(kind.Dst[0], token.EQL, number)
		p.Commit.Body, tags[add] = append(p.Commit.Body, kind, test, test.DeriveIf(block)), store(add, field(add.Dst[0], tag), number)
	}
	return tags
}

// A slot is where a keyed commit finds the key's entry in one table.
type slot struct {
	pointer        *ir.Var
	value, present ir.Step
}

// makeSlot gives a keyed piece its slot, and says where the runtime puts the fields of its entry.
func (c *committer) makeSlot(p *stage.Piece, entry *record) {
	entry.prefix = []ir.Step{{Field: types.NewField(token.NoPos, nil, "Value", entry.named, false)}}
	state := c.newRecord("Slot", "slot")
	for i := range p.Tables {
		t := &p.Tables[i]
		value := state.add(c.SpellValue(t.Map), ir.ElemOf(t.Map.Typ))
		name := value.Field.Name()
		present := state.add("has"+strings.ToUpper(name[:1])+name[1:], types.Typ[types.Bool])
		t.Value, t.Present, c.slots[t.Map] = name, present.Field.Name(), slot{state.reader, value, present}
	}
	p.Slot, p.SlotVar = state.named, state.reader
}

// needed reports whether the piece has a statement in s, or s is a jump that may skip one.
func (c *committer) needed(s *ir.Stmt) bool {
	return ir.Any([]*ir.Stmt{s}, func(t *ir.Stmt) bool {
		return slices.Contains(c.piece.stmts, t) || t.Op == ir.Break && !c.committed(t) && !c.Graph.Inside(t.Target, s) &&
			slices.ContainsFunc(c.piece.stmts, func(later *ir.Stmt) bool { return c.Graph.Before(t, later) && c.Graph.Inside(later, t.Target) })
	})
}

func (c *committer) list(list []*ir.Stmt, r *record) []*ir.Stmt {
	var out, waiting []*ir.Stmt
	for _, s := range list {
		if !c.needed(s) {
			continue
		}
		i := slices.IndexFunc(c.sites, func(site []*ir.Stmt) bool { return slices.Contains(site, s) })
		if i < 0 {
			out = append(out, c.stmt(s, r)...)
			continue
		}
		// A site may have statements of other cases too.
		if waiting = append(waiting, c.stmt(s, r)...); !slices.ContainsFunc(c.sites[i][slices.Index(c.sites[i], s)+1:], c.needed) {
			var key *ir.Place
			if relay := c.piece.relay; relay != nil {
				key = c.cross(relay.Key.(*ir.Var), s, r)
			}
			out, waiting = append(out, c.postpone(waiting, key)...), nil
		}
	}
	return out
}

func (c *committer) stmt(s *ir.Stmt, r *record) []*ir.Stmt {
	if s.IsLoop() && !c.committed(s) {
		return c.innerLoop(s, r)
	}
	d := s.Shallow()
	if wait := c.piece.waits[s]; wait != stage.WaitNever {
		c.piece.Waits[d] = wait
	}
	if i := slices.IndexFunc(c.piece.folds, func(f fold) bool { return slices.Contains(f.stmts, s) }); i >= 0 {
		f := c.piece.folds[i]
		if s != f.op {
			return nil
		}
		d = special(s, ir.RowFold, slices.Index(c.piece.Reductions, f.reduction), nil, s.Args[f.operand])
		if d.Tok = s.Tok; f.reduction.Operation == stage.Exact {
			d.Args = slices.Clone(s.Args[1:])
		} else if f.address != nil {
			d.Args = []ir.Value{f.address.Dst[0], d.Args[0]}
		}
	}
	rewritten := []*ir.Stmt{d}
	if c.piece.inSlot(s) {
		rewritten = c.slots[s.Args[0]].access(d)
	}
	var out []*ir.Stmt
	for _, t := range rewritten {
		for _, operand := range t.Operands() {
			if v, ok := (*operand).(*ir.Var); ok && c.TimeOf(v) == iteration.Row && v != c.piece.SlotVar {
				received := load(s, &ir.Var{Typ: v.Typ}, c.cross(v, s, r))
				*operand, out = received.Dst[0], append(out, received)
			}
		}
		out = append(out, t)
	}
	c.targets[s] = d
	if s.Op == ir.Break && c.Graph.Has(s.Target) {
		if d.Target = c.targets[s.Target]; d.Target == nil {
			d.Target = c.block
		}
	}
	d.Body, d.Else = c.list(s.Body, r), c.list(s.Else, r)
	return out
}

// cross returns the place in which the commit finds the value that v has at s.
func (c *committer) cross(v *ir.Var, s *ir.Stmt, r *record) *ir.Place {
	if c.piece.Kind == stage.Keyed && ir.Value(v) == cmp.Or(c.piece.key, c.piece.Key) {
		return field(c.piece.Row, ir.Step{Field: types.NewField(token.NoPos, nil, "Key", v.Typ, false)})
	}
	for loop := c.Graph.LoopOf(s); loop != nil && c.committed(loop); loop = c.Graph.LoopOf(loop) {
		s = loop // Prepare does not enter such a loop, and v cannot change in it.
	}
	i := slices.IndexFunc(r.crossed, func(x crossing) bool {
		return x.v == v && (x.at == s || c.Graph.Dominates(x.at, s) && !slices.ContainsFunc(c.Graph.Defs[v], func(def *ir.Stmt) bool {
			return c.Graph.Reaches(x.at, def, x.at) && c.Graph.Reaches(def, s, x.at)
		}))
	})
	if i < 0 {
		name := v.Name
		if name == "" && ir.Is(v.Typ, types.IsBoolean) {
			name = "taken"
		}
		i, r.crossed = len(r.crossed), append(r.crossed, crossing{v, s, r.add(name, v.Typ)})
		c.sends[s] = append(c.sends[s], store(s, field(r.writer, r.crossed[i].step), v))
	}
	return field(r.reader, append(slices.Clone(r.prefix), r.crossed[i].step)...)
}

// innerLoop replaces a loop that prepare runs by one over the items that prepare leaves, one for each turn.
func (c *committer) innerLoop(s *ir.Stmt, r *record) []*ir.Stmt {
	item := c.newRecord("Item", "item")
	c.stage.Arenas = append(c.stage.Arenas, item.named)
	items := r.add("items", types.NewSlice(item.named))
	list := s.Derive(ir.Addr, &ir.Var{Typ: types.NewPointer(items.Field.Type())})
	list.Place = field(r.writer, items)
	c.starts[s] = append(c.starts[s], list, special(s, ir.RowPush, len(c.stage.Arenas)-1, item.writer, list.Dst[0]))

	received := load(s, &ir.Var{Name: "items", Typ: items.Field.Type()}, field(r.reader, append(slices.Clone(r.prefix), items)...))
	loop := s.Derive(ir.Range, &ir.Var{Name: "i", Typ: intType}, received.Dst[0])
	element := s.Derive(ir.Addr, item.reader)
	element.Place = &ir.Place{Kind: ir.Elem, Root: received.Dst[0], Index: loop.Dst[0], Typ: item.named}
	c.targets[s] = loop
	loop.Body = append([]*ir.Stmt{element}, c.list(s.Body, item)...)
	return []*ir.Stmt{received, loop}
}

// access does to the key's slot what s does to its entry in a map.
func (at slot) access(s *ir.Stmt) []*ir.Stmt {
	slot, value, present := at.pointer, at.value, at.present
	switch s.Op {
	case ir.Lookup:
		out := []*ir.Stmt{load(s, s.Dst[0], field(slot, value))}
		if len(s.Dst) > 1 {
			out = append(out, load(s, s.Dst[1], field(slot, present)))
		}
		return out
	case ir.Update:
		return []*ir.Stmt{store(s, field(slot, value), s.Args[2]), store(s, field(slot, present), ir.Bool(true))}
	}
	return []*ir.Stmt{store(s, field(slot, value), ir.Zero(value.Field.Type())), store(s, field(slot, present), ir.Bool(false))}
}
