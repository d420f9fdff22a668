package partition

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file builds strings in the batch's memory in place of the heap. They are views, and so are cloned where they are kept.
//
//	id = strings.Join(fields[:6], "|")        id = row join "|", 0, 6, cells
//	t = a + "|"; key = t + b                  key = row concat a, "|", b

// joinOf returns the call that joins the slice which use takes, or a part of it, if nothing else is done with that.
func (e *expander) joinOf(use *ir.Stmt) *ir.Stmt {
	if use.Op == ir.Slice && use.Args[3] == nil && e.isOperand(use) &&
		!slices.ContainsFunc(use.Args[1:3], func(bound ir.Value) bool { return bound != nil && !e.isSettled(bound) }) {
		use = e.Graph.Uses[use.Dst[0]][0]
	}
	if ref, ok := use.Callee.(*ir.FuncRef); !ok || !library.JoinStrings.Names(ref.Object) || use.Mode != ir.Now || e.Stmts[use] != iteration.Row {
		return nil
	}
	return use
}

// isOperand reports whether s computes, in prepare, an operand of one later statement of the same expression.
func (e *expander) isOperand(s *ir.Stmt) bool {
	uses := e.Graph.Uses[s.Dst[0]]
	return e.Stmts[s] == iteration.Row && s.Dst[0].Name == "" && e.Graph.Def(s.Dst[0]) == s && len(uses) == 1 &&
		uses[0].Source == s.Source && slices.Equal(e.Regions(s), e.Regions(uses[0]))
}

// isSettled reports whether an operand cannot change within an expression.
func (e *expander) isSettled(v ir.Value) bool {
	return e.TimeOf(v) == iteration.Fixed || e.Graph.Def(v) != nil
}

// viewJoin makes the call that joinOf found for use take the record's fields, or the cells in of.
func (e *expander) viewJoin(use *ir.Stmt, of []ir.Value, before map[*ir.Stmt][]*ir.Stmt) {
	call := e.joinOf(use)
	var from, to ir.Value = ir.Int(0), nil
	if call != use {
		if to = use.Args[2]; use.Args[1] != nil {
			from = use.Args[1]
		}
		use.Op, use.Args = ir.Copy, []ir.Value{ir.Zero(use.Dst[0].Typ)}
	}
	if to == nil {
		count := call.DeriveRow(ir.RowCount, &ir.Var{Typ: intType}, of...)
		to, before[call] = count.Dst[0], append(before[call], count)
	}
	call.Op, call.RowOp, call.Callee, call.Args = ir.Row, ir.RowJoin, nil, append([]ir.Value{call.Args[1], from, to}, of...)
}

// concatenateKeys builds in the batch each keyed piece's key that is a sum of strings.
func (e *expander) concatenateKeys() {
	for _, p := range e.pieces {
		if p.Kind != stage.Keyed {
			continue
		}
		if def := e.Graph.Def(p.Key); isConcatenation(def) && e.Stmts[def] == iteration.Row {
			def.Op, def.RowOp, def.Args = ir.Row, ir.RowConcat, e.terms(def)
		}
	}
	e.regraph()
}

func isConcatenation(s *ir.Stmt) bool {
	return s != nil && s.Op == ir.Binary && s.Tok == token.ADD && types.Identical(s.Dst[0].Typ, types.Typ[types.String])
}

// terms returns the strings that a sum adds up. The sums inside it are no longer made.
func (e *expander) terms(sum *ir.Stmt) (terms []ir.Value) {
	for _, v := range sum.Args {
		inner := e.Graph.Def(v)
		if isConcatenation(inner) && e.isOperand(inner) && e.isSettled(inner.Args[0]) && e.isSettled(inner.Args[1]) {
			terms = append(terms, e.terms(inner)...)
			inner.Op, inner.Args = ir.Copy, []ir.Value{ir.Zero(v.Type())}
		} else {
			terms = append(terms, v)
		}
	}
	return terms
}
