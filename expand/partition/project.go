package partition

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// project writes the iteration out as separate programs: one for each piece of the commit, and then prepare,
// with the stores that send each piece the values that it needs.
func (e *expander) project() {
	sends := map[*ir.Stmt][]*ir.Stmt{}  // what prepare does just before a statement
	starts := map[*ir.Stmt][]*ir.Stmt{} // and at the start of a loop's body
	for _, p := range e.pieces {
		if slices.Contains(e.stage.Pieces, p.Piece) {
			continue
		}
		c := &committer{expander: e, piece: p, number: len(e.stage.Pieces), sends: sends, starts: starts, targets: map[*ir.Stmt]*ir.Stmt{}}
		e.stage.Pieces = append(e.stage.Pieces, p.Piece)
		if p.Kind == stage.Append || p.Kind == stage.Group {
			c.sendElements()
		} else {
			c.commit(slices.DeleteFunc(slices.Clone(e.pieces), func(q *piece) bool { return q.Piece != p.Piece }))
		}
	}
	row := e.Loop.Stmt.Derive(ir.Block, nil)
	p := &preparer{expander: e, row: row, sends: sends, starts: starts, targets: map[*ir.Stmt]*ir.Stmt{}, branches: map[iteration.Region]*ir.Stmt{}}
	row.Body = p.list(e.Body)
	fixed := func(v *ir.Var) bool { return e.TimeOf(v) == iteration.Fixed }
	row.Body = simplify.Unused(simplify.Jumps(row.Body), fixed)
	e.stage.Prepare = row
}

// A record is a struct that is being given its fields.
type record struct {
	named   *types.Named
	fields  []*types.Var
	writer  *ir.Var // points to it in prepare
	reader  *ir.Var // and in the commit
	prefix  []ir.Step
	crossed []crossing
}

// A crossing is a value that has been stored in a field.
type crossing struct {
	v    *ir.Var
	at   *ir.Stmt
	step ir.Step
}

func (e *expander) newRecord(suffix, name string) *record {
	named := types.NewNamed(types.NewTypeName(token.NoPos, e.Loop.Func.Package, suffix, nil), types.NewStruct(nil, nil), nil)
	pointer := types.NewPointer(named)
	return &record{named: named, writer: &ir.Var{Name: name, Typ: pointer}, reader: &ir.Var{Name: name, Typ: pointer}}
}

// add gives the struct a field with a name like the one given.
func (r *record) add(name string, t types.Type) ir.Step {
	base := stage.Identifier(name)
	name = base
	for n := 2; slices.ContainsFunc(r.fields, func(f *types.Var) bool { return f.Name() == name }); n++ {
		name = fmt.Sprint(base, n)
	}
	field := types.NewField(token.NoPos, r.named.Obj().Pkg(), name, t, false)
	r.fields = append(r.fields, field)
	r.named.SetUnderlying(types.NewStruct(slices.Clone(r.fields), nil))
	return ir.Step{Field: field, Number: len(r.fields) - 1}
}

func field(pointer *ir.Var, path ...ir.Step) *ir.Place {
	return &ir.Place{Kind: ir.Deref, Root: pointer, Path: path, Typ: path[len(path)-1].Field.Type()}
}

func load(at *ir.Stmt, dst *ir.Var, place *ir.Place) *ir.Stmt {
	s := at.Derive(ir.Load, dst)
	s.Place = place
	return s
}

func store(at *ir.Stmt, place *ir.Place, value ir.Value) *ir.Stmt {
	s := at.Derive(ir.Store, nil, value)
	s.Place = place
	return s
}

// special returns an operation on the piece, arena or reduction with the given number.
func special(at *ir.Stmt, op ir.RowOp, number int, dst *ir.Var, args ...ir.Value) *ir.Stmt {
	s := at.DeriveRow(op, dst, args...)
	s.Number = number
	return s
}

// A preparer copies from the iteration all that is not committed.
type preparer struct {
	*expander
	row           *ir.Stmt
	sends, starts map[*ir.Stmt][]*ir.Stmt
	targets       map[*ir.Stmt]*ir.Stmt
	branches      map[iteration.Region]*ir.Stmt
}

func (p *preparer) list(list []*ir.Stmt) []*ir.Stmt {
	var out []*ir.Stmt
	for _, s := range list {
		out = append(append(out, p.sends[s]...), p.stmt(s)...)
	}
	return out
}

func (p *preparer) leave(s, target *ir.Stmt) *ir.Stmt {
	jump := s.Derive(ir.Break, nil)
	jump.Target = target
	return jump
}

func (p *preparer) stmt(s *ir.Stmt) []*ir.Stmt {
	switch {
	case p.Stmts[s] == iteration.Fixed:
		p.stage.Open = append(p.stage.Open, s.Shallow())
		return nil
	case s == p.Source.Stmt, s.Op == ir.New && slices.ContainsFunc(p.Kernels, func(k iteration.Kernel) bool { return k.Sums == s.Dst[0] }):
		return nil
	case s.Op == ir.Decline:
		return []*ir.Stmt{special(s, ir.RowReject, 0, nil), p.leave(s, p.row)}
	case s.Op == ir.If && p.committed(s): // Either branch may be the one that the commit takes.
		return []*ir.Stmt{p.branch(iteration.Region{Stmt: s}, s.Body), p.branch(iteration.Region{Stmt: s, Else: true}, s.Else)}
	case s.Op == ir.Block && !p.committed(s):
		return []*ir.Stmt{p.branch(iteration.Region{Stmt: s}, s.Body)}
	case s.IsLoop() && p.committed(s): // Only fixed values, and the stores that send them, can be inside.
		for t := range ir.All(s.Body) {
			if p.Stmts[t] == iteration.Fixed {
				p.stmt(t)
			}
		}
		return nil
	case s.Ends() && p.committed(s) && p.Speculated(s):
		return []*ir.Stmt{p.leave(s, p.branches[p.Regions(s)[0]])}
	case p.committed(s):
		return nil
	}
	c := s.Shallow()
	p.targets[s] = c
	c.Target, c.Body, c.Else = p.targets[s.Target], slices.Concat(p.starts[s], p.list(s.Body)), p.list(s.Else)
	if p.guards[s].Poll {
		c.Body = withPoll(c)
	}
	p.redirect(c, p.guards[s])
	return []*ir.Stmt{c}
}

func (p *preparer) branch(r iteration.Region, list []*ir.Stmt) *ir.Stmt {
	block := r.Stmt.Derive(ir.Block, nil)
	p.branches[r], p.targets[r.Stmt] = block, block
	block.Body = p.list(list)
	return block
}
