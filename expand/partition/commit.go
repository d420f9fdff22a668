package partition

import (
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
	slots         [][2]ir.Step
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

func (c *committer) commit() {
	p := c.piece
	entry := c.newRecord("Row", "row")
	add := special(p.entry, ir.RowAdd, c.number, entry.writer)
	if p.Kind == stage.Keyed {
		add.Args = []ir.Value{p.Key}
		if key := p.Key.(*ir.Var); key.Name == "" {
			key.Name = "key" // It is both hashed and sent.
		}
		entry.prefix = []ir.Step{{Field: types.NewField(token.NoPos, nil, "Value", entry.named, false)}}
		c.makeSlot()
	}
	c.sends[p.entry] = append(c.sends[p.entry], add)
	siblings := c.Body
	if parent := c.Graph.Parent[p.entry]; parent != nil && c.Graph.InElse(p.entry) {
		siblings = parent.Else
	} else if parent != nil {
		siblings = parent.Body
	}
	p.Entry, p.Row, p.Commit = entry.named, entry.reader, p.entry.Derive(ir.Block, nil)
	p.Commit.Body = c.list(siblings[slices.Index(siblings, p.entry):], entry)
}

func (c *committer) makeSlot() {
	slot := c.newRecord("Slot", "slot")
	for i := range c.piece.Tables {
		t := &c.piece.Tables[i]
		value := slot.add(c.SpellValue(t.Map), ir.ElemOf(t.Map.Typ))
		name := value.Field.Name()
		present := slot.add("has"+strings.ToUpper(name[:1])+name[1:], types.Typ[types.Bool])
		t.Value, t.Present, c.slots = name, present.Field.Name(), append(c.slots, [2]ir.Step{value, present})
	}
	c.piece.Slot, c.piece.SlotVar = slot.named, slot.reader
}

// needed reports whether the piece has a statement in s, or s is a jump that may skip one.
func (c *committer) needed(s *ir.Stmt) bool {
	return ir.Any([]*ir.Stmt{s}, func(t *ir.Stmt) bool {
		return slices.Contains(c.piece.stmts, t) || t.Op == ir.Break && !c.committed(t) && !c.Graph.Inside(t.Target, s) &&
			slices.ContainsFunc(c.piece.stmts, func(later *ir.Stmt) bool { return c.Graph.Before(t, later) && c.Graph.Inside(later, t.Target) })
	})
}

func (c *committer) list(list []*ir.Stmt, r *record) []*ir.Stmt {
	var out []*ir.Stmt
	for _, s := range list {
		if c.needed(s) {
			out = append(out, c.stmt(s, r)...)
		}
	}
	return out
}

func (c *committer) stmt(s *ir.Stmt, r *record) []*ir.Stmt {
	if s.IsLoop() && !c.committed(s) {
		return c.innerLoop(s, r)
	}
	d := s.Shallow()
	if i := slices.IndexFunc(c.piece.folds, func(f fold) bool { return slices.Contains(f.stmts, s) }); i >= 0 {
		f := c.piece.folds[i]
		if s != f.op {
			return nil
		}
		d = special(s, ir.RowFold, slices.Index(c.piece.Reductions, f.reduction), nil, s.Args[f.operand])
		if f.reduction.Operation == stage.Exact {
			d.Args = slices.Clone(s.Args[1:])
		}
	}
	rewritten := []*ir.Stmt{d}
	if table := c.piece.tableOf(s); table >= 0 {
		rewritten = c.slotAccess(d, c.slots[table][0], c.slots[table][1])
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
			d.Target = c.piece.Commit
		}
	}
	d.Body, d.Else = c.list(s.Body, r), c.list(s.Else, r)
	return out
}

// cross returns the place in which the commit finds the value that v has at s.
func (c *committer) cross(v *ir.Var, s *ir.Stmt, r *record) *ir.Place {
	if c.piece.Kind == stage.Keyed && ir.Value(v) == c.piece.Key {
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

// slotAccess does to the key's slot what s does to its entry in a map.
func (c *committer) slotAccess(s *ir.Stmt, value, present ir.Step) []*ir.Stmt {
	slot := c.piece.SlotVar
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
