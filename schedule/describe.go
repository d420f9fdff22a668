package schedule

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/consteval"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/plan"
)

func (s *Choice) position(pos token.Pos) token.Position { return s.facts.Script.Place(pos) }

// obstacles gives a loop its fixes, and returns each distinct obstacle among a refusal's.
func (s *Choice) obstacles(l *plan.Loop, first *iteration.Refusal) (found []plan.Obstacle) {
	var told []*iteration.Refusal
	for _, why := range first.All() {
		if why.Fix != nil && !slices.Contains(l.Fixes, *why.Fix) {
			l.Fixes = append(l.Fixes, *why.Fix)
		}
		// One variable or one place is one thing to mend, however many ways there are to say what is wrong with it.
		written := s.facts.Script.IsWritten(why.Pos)
		if told != nil && why.Pos.IsValid() && !written || slices.ContainsFunc(told, func(earlier *iteration.Refusal) bool {
			return why.About != "" && why.About == earlier.About || written && s.position(why.Pos) == s.position(earlier.Pos) ||
				strings.HasSuffix(earlier.Reason, why.Reason) && why.Fix == nil
		}) {
			continue
		}
		o := plan.Obstacle{Reason: why.Reason}
		if written && s.position(why.Pos) != l.Pos {
			o.Cause = s.position(why.Pos)
		}
		told, found = append(told, why), append(found, o)
	}
	return found
}

// describe returns a loop's entry in the plan.
func (s *Choice) describe(loop *iteration.Loop, values *consteval.Evaluator) *plan.Loop {
	node := loop.Stmt.Node
	l := &plan.Loop{Pos: s.position(node.Pos()), End: s.position(node.End() - 1), Func: loop.Func.Name, Mode: plan.Serial, InOrder: 1}
	if why := s.refusals[loop]; why != nil {
		all := s.obstacles(l, why)
		l.Reason, l.Cause, l.Also = all[0].Reason, all[0].Cause, all[1:]
		return l
	}
	st := s.stages[loop]
	c := st.Iteration
	st.Plan, l.Mode, l.Source = l, st.Mode(), sourceText(c.Source)
	l.InOrder = st.InOrder()
	for _, p := range st.Pieces {
		if p.Kind == stage.Tail {
			l.Notes = append(l.Notes, "the keys leave "+strings.Join(p.State, " and ")+" to be updated in row order")
			continue
		}
		if p.Reports {
			l.Notes = append(l.Notes, "bad rows are prepared too, and update "+strings.Join(p.State, " and ")+" in row order")
			continue
		}
		if p.Joined != nil {
			l.Notes = append(l.Notes, "if the output is an unbuffered file, the writes of many rows are joined")
		}
		switch p.Lag {
		case stage.Compressors:
			l.Notes = append(l.Notes, "gzip writers compress beside the loop, each on any core")
		case stage.Buffers:
			l.Notes = append(l.Notes, "buffered files are written beside the loop, each on any core")
		}
		piece := plan.Piece{Mode: p.Kind.Mode(), State: p.State, Key: p.KeyText}
		if p.Why != nil {
			all := s.obstacles(l, p.Why.With(p.Causes))
			piece.Reason, piece.Cause, l.Also = all[0].Reason, all[0].Cause, all[1:]
		}
		l.Pieces = append(l.Pieces, piece)
	}
	if st.Swept {
		l.Notes = append(l.Notes, "its turns are cheap, so each core runs blocks of them in place, if there are very many")
	}
	if !st.AllColumns {
		l.Columns = columns(st, values)
	}
	for _, pos := range st.Declines {
		if p := s.position(pos); s.facts.Script.IsWritten(pos) && !slices.ContainsFunc(l.Declines, func(q token.Position) bool { return q.Filename == p.Filename && q.Line == p.Line }) {
			l.Declines = append(l.Declines, p)
		}
	}
	for _, k := range c.Kernels {
		note := fmt.Sprintf("a vector kernel computes the sums of the loop at %s", s.position(k.Pos))
		if k.Searches {
			note += ", and finds the rows that can win"
		}
		l.Notes = append(l.Notes, note)
	}
	if slices.ContainsFunc(c.Settled, func(t iteration.Test) bool { return !t.Technical }) {
		l.Guards = append(l.Guards, "until its first rows, which it treats differently, have passed")
	}
	for _, pair := range c.Disjoint {
		l.Guards = append(l.Guards, fmt.Sprintf("if %s and %s overlap", c.SpellValue(pair.A), c.SpellValue(pair.B)))
	}
	if c.Source.SharesStdin {
		l.Guards = append(l.Guards, "once standard input has been opened, since a second reader could go on from where this one stops")
	}
	if len(c.Source.Overwrites) > 0 {
		l.Guards = append(l.Guards, "once it opens its input for writing, or if that is a file which it reads through anything but bufio and gzip")
	}
	if c.Reuses {
		l.Guards = append(l.Guards, "if the reader reuses its records, since the script keeps one")
	}
	if st.Fuses.IsValid() {
		l.Guards = append(l.Guards, fmt.Sprintf(
			"where Go fuses multiply and add (arm64, GOAMD64=v3), since it may fuse the sum at %s; round its product with float64(...)", s.position(st.Fuses)))
	} else if st.MultipliesAndAdds {
		l.Guards = append(l.Guards, "if built with GOAMD64=v3, where Go fuses multiply and add unpredictably")
	}
	return l
}

func columns(st *stage.Stage, values *consteval.Evaluator) []plan.Column {
	var columns []plan.Column
	for i, index := range values.Ints(st.Iteration.Constants(), st.Columns) {
		column := plan.Column{Index: -1, Expr: st.Iteration.SpellValue(st.Columns[i])}
		if index.Known {
			column.Index = index.Value
		}
		columns = append(columns, column)
	}
	slices.SortStableFunc(columns, func(a, b plan.Column) int { return cmp.Compare(uint(a.Index), uint(b.Index)) })
	return slices.CompactFunc(columns, func(a, b plan.Column) bool { return a.Index >= 0 && a.Index == b.Index })
}

func sourceText(source iteration.Source) string {
	switch {
	case source.Kind == iteration.Counted:
		return "the values of " + source.Text
	case source.Kind == iteration.Integers:
		return "the numbers below " + source.Text
	case source.Kind == iteration.Keys:
		return "the entries of " + source.Text
	case source.Kind != iteration.Reader || source.Role == library.Next:
		return "the elements of " + source.Text
	case source.Role == library.ReadRecord:
		return "the records of " + source.Text
	case source.Role == library.Decode:
		return "the values of " + source.Text
	}
	return "the lines of " + source.Text
}
