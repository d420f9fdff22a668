package check

import (
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// The model is a stage written as one function, in which ordinary statements stand for what the runtime does.
// Each commit is put where prepare adds its entry, so that it runs for just those rows, and registers stand for the
// fields of entries. Every statement belongs to a part, which says when it really runs.
//
//	prepare:  row = row add name          prepare:  key = name
//	          (*row).v = v                keyed:    block { t = lookup sums, key; u = t + field; update sums, key, u }
//	keyed:    t = (*slot).sums            prepare:  field = v
//	          u = t + (*row).Value.v
//	          (*slot).sums = u; (*slot).hasSums = true

// A part is open, prepare, or the commit of one piece.
type part struct {
	*stage.Piece // nil for open and prepare
	stmts        []*ir.Stmt
	key          *ir.Var                       // holds the key that prepare gave the entry
	keys         []*ir.Var                     // and those of all its cases
	inSlot       map[*ir.Stmt]bool             // the accesses to that key's entries in the tables
	folds        map[*ir.Stmt]*stage.Reduction // the statements that stand for folds
}

// ahead reports whether the part runs before it is known that the script gets so far.
func (p *part) ahead() bool { return p.Piece == nil }

type assembly struct {
	body          []*ir.Stmt
	open, prepare *part
	commits       []*part
	partOf        map[*ir.Stmt]*part
	copies        map[*ir.Stmt][]*ir.Stmt // of each statement of the turn
	entries       map[*ir.Stmt]bool       // the blocks that commit one entry

	fields   map[*types.Var]*ir.Var // stand for the fields of entries and items
	elements map[ir.Value]*ir.Var   // stand for what the result of a RowAdd points to, where that is no struct of fields
	targets  map[*ir.Stmt]*ir.Stmt  // the copies of the stage's blocks and loops
}

// A rowOp says what an operation on the row means to the check.
type rowOp struct {
	anywhere bool // it does not need the chunk or the batch, which only prepare has
	view     bool // its result shares the chunk's buffer
}

// rowOps has each operation that stays in the model. The others are replaced by what they do.
var rowOps = map[ir.RowOp]rowOp{
	ir.RowText: {view: true}, ir.RowBytes: {view: true}, ir.RowField: {view: true}, ir.RowView: {view: true},
	ir.RowRecord: {}, ir.RowDecode: {}, ir.RowFill: {}, ir.RowUnmarshal: {}, ir.RowOrdinal: {}, ir.RowValue: {}, ir.RowCount: {},
	ir.RowJoin: {view: true}, ir.RowConcat: {view: true}, ir.RowFields: {view: true},
	ir.RowPoll: {}, ir.RowAfford: {}, ir.RowHold: {}, ir.RowReject: {}, ir.RowTicket: {},
	ir.RowPosition: {}, ir.RowNumber: {anywhere: true},
	ir.RowOpen: {anywhere: true}, ir.RowFormat: {anywhere: true},
}

var stringType = types.Typ[types.String]

func (c *checker) assemble() {
	c.assembly = assembly{
		open: new(part), prepare: new(part), partOf: map[*ir.Stmt]*part{}, copies: map[*ir.Stmt][]*ir.Stmt{}, entries: map[*ir.Stmt]bool{},
		fields: map[*types.Var]*ir.Var{}, elements: map[ir.Value]*ir.Var{}, targets: map[*ir.Stmt]*ir.Stmt{},
	}
	for _, p := range c.st.Pieces {
		if kinds[p.Kind].sideBySide == nil {
			fail("nothing says when the entries of one of its pieces are independent")
		}
		commit := &part{Piece: p, inSlot: map[*ir.Stmt]bool{}, folds: map[*ir.Stmt]*stage.Reduction{}}
		if p.Key != nil {
			commit.key = &ir.Var{Name: "key", Typ: p.Key.Type()}
		}
		c.commits = append(c.commits, commit)
	}
	var prepare []*ir.Stmt
	for _, k := range c.it.Kernels { // Each worker has working storage of its own.
		prepare = append(prepare, c.it.Loop.Stmt.Derive(ir.New, k.Sums, ir.Zero(ir.ElemOf(k.Sums.Typ))))
	}
	c.body = slices.Concat(
		c.rewrite(append(slices.Clone(c.st.Open), c.it.Source.Stmt), c.open),
		c.rewrite(append(prepare, c.st.Prepare), c.prepare))
	for s := range ir.All(c.body) {
		c.partOf[s].stmts = append(c.partOf[s].stmts, s)
		if s.Origin != nil {
			c.copies[s.Origin] = append(c.copies[s.Origin], s)
		}
	}
}

// rewrite returns the model of some statements of a part.
func (c *checker) rewrite(list []*ir.Stmt, p *part) []*ir.Stmt {
	var out []*ir.Stmt
	for i := 0; i < len(list); i++ {
		s := list[i].Shallow()
		c.targets[list[i]] = s
		if target := c.targets[s.Target]; target != nil {
			s.Target = target
		}
		s.Body, s.Else = c.rewrite(s.Body, p), c.rewrite(s.Else, p)
		model := []*ir.Stmt{s}
		switch {
		case s.Op == ir.Row:
			model = c.rowOp(s, p)
		case s.Place != nil && !p.ahead() && p.SlotVar != nil && s.Place.Root == ir.Value(p.SlotVar):
			if model = p.slotAccess(s, list[i+1:]); s.Op == ir.Store {
				i++ // The flag's store went with it.
			}
		case s.Place != nil:
			model = c.crossing(s, p)
		}
		out = append(out, c.claim(model, p)...)
	}
	return out
}

// claim gives p the statements that have no part yet.
func (c *checker) claim(list []*ir.Stmt, p *part) []*ir.Stmt {
	for _, s := range list {
		if c.partOf[s] == nil {
			c.partOf[s] = p
		}
	}
	return list
}

func (c *checker) rowOp(s *ir.Stmt, p *part) []*ir.Stmt {
	op, known := rowOps[s.RowOp]
	switch {
	case s.RowOp == ir.RowFold && !p.ahead():
		return c.fold(p, p.Reductions[s.Number], s, s.Args...)
	case s.RowOp == ir.RowAdd && (c.commits[s.Number].Kind == stage.Tail || c.commits[s.Number].Relayed):
		if p != c.frontOf(c.commits[s.Number]) {
			fail("%s adds to the tail of another piece", s)
		}
		return c.entry(s, c.commits[s.Number])
	case p != c.prepare && !op.anywhere:
		fail("%s needs the row, but is not in prepare", s)
	case s.RowOp == ir.RowAdd:
		return c.entry(s, c.commits[s.Number])
	case s.RowOp == ir.RowPush:
		return nil
	case s.RowOp == ir.RowSplit: // Each cell is a part of the string, so the string can stand for all.
		return []*ir.Stmt{s.Derive(ir.Copy, c.element(s.Args[0], stringType), s.Args[1])}
	case s.RowOp == ir.RowFields && len(s.Args) > 0:
		fields := s.DeriveRow(ir.RowFields, &ir.Var{Typ: s.Dst[0].Typ})
		extend := s.Derive(ir.Builtin, s.Dst[0], append([]ir.Value{fields.Dst[0]}, s.Args...)...)
		extend.Name = "append"
		return []*ir.Stmt{fields, extend}
	case s.RowOp == ir.RowCell:
		return []*ir.Stmt{s.Derive(ir.Copy, s.Dst[0], c.element(s.Args[0], stringType))}
	case !known:
		fail("nothing says what %s does", s)
	}
	return []*ir.Stmt{s}
}

// entry returns the model of adding an entry to a piece: the passing of the key, and the entry's commit.
func (c *checker) entry(add *ir.Stmt, p *part) []*ir.Stmt {
	var out []*ir.Stmt
	if p.key != nil { // Each case has a register of its own, since only some keys may be views.
		p.key = &ir.Var{Name: "key", Typ: p.key.Typ}
		p.keys = append(p.keys, p.key)
		out = append(out, add.Derive(ir.Copy, p.key, add.Args[0]))
	}
	block := add.Derive(ir.Block, nil)
	block.Body, c.entries[block] = c.claim(kinds[p.Kind].commit(c, p, add), p), true
	return append(out, c.claim([]*ir.Stmt{block}, p)...)
}

// frontOf returns the piece that adds the entries of p, if that is a tail or a relay.
func (c *checker) frontOf(p *part) *part {
	if i := slices.Index(c.commits, p); i > 0 && (p.Kind == stage.Tail || p.Relayed) && c.commits[i-1].Kind == stage.Keyed && !c.commits[i-1].Relayed {
		return c.commits[i-1]
	}
	return nil
}

// isField reports whether a register stands for a field of an entry or an item.
func (c *checker) isField(v *ir.Var) bool {
	return slices.Contains(slices.Collect(maps.Values(c.fields)), v)
}

func (c *checker) element(of ir.Value, t types.Type) *ir.Var {
	if c.elements[of] == nil {
		c.elements[of] = &ir.Var{Name: "element", Typ: t}
	}
	return c.elements[of]
}

// crossing returns the model of an access, which is a copy between registers if the access is to an entry or an item.
func (c *checker) crossing(s *ir.Stmt, p *part) []*ir.Stmt {
	place := s.Place
	record := ir.ElemOf(place.Root.Type())
	isRecord := slices.ContainsFunc(c.st.Arenas, func(t *types.Named) bool { return t == record }) ||
		slices.ContainsFunc(c.st.Pieces, func(p *stage.Piece) bool { return p.Entry != nil && p.Entry == record })
	v := c.elements[place.Root]
	switch {
	case v != nil:
	case !isRecord:
		return []*ir.Stmt{s}
	case s.Op == ir.Addr:
		return nil
	case p.key != nil && place.Root == ir.Value(p.Row) && len(place.Path) == 1: // The other fields are one level down.
		v = p.key
	default:
		field := place.Path[len(place.Path)-1].Field
		if c.fields[field] == nil {
			c.fields[field] = &ir.Var{Name: field.Name(), Typ: field.Type()}
		}
		v = c.fields[field]
	}
	if s.Op == ir.Store {
		return []*ir.Stmt{s.Derive(ir.Copy, v, s.Args[0])}
	}
	return []*ir.Stmt{s.Derive(ir.Copy, s.Dst[0], v)}
}

// source follows a register of the model back through copies, and so from a commit into prepare.
func (c *checker) source(v ir.Value) ir.Value {
	for range c.model.Stmts {
		def := c.model.Def(v)
		if def == nil || def.Op != ir.Copy && !def.IsBuiltin(ir.Clone) || len(c.assigned(def)) > 0 {
			break
		}
		v = def.Args[0]
	}
	return v
}
