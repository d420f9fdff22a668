package codegen

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A holder is the variables in which a sweep holds the best entry of a sieve.
type holder struct{ entry, filled string }

// sweep returns the method that prepares and commits a block of rows. It takes the place of start and prepare.
func (w *stageWriter) sweep() string {
	s := w.method()
	lo, hi, at := s.Fresh("lo"), s.Fresh("hi"), s.Fresh("at")
	s.index, s.holders = s.Fresh("row"), map[*stage.Piece]holder{}
	var first, copies, merges string
	locals := map[*ir.Var]string{} // The Go compiler would load a field again after each store.
	for stmt := range ir.All(w.Sweep.Body) {
		for _, v := range stmt.Uses() {
			if stmt.IsRow(ir.RowOrdinal) || locals[v] != "" { // That is written without its operand.
				continue
			} else if field, ok := s.Outer(v); ok {
				locals[v] = s.Fresh(w.field(v))
				first += locals[v] + " := " + field + "\n"
			}
		}
	}
	s.locals = locals
	for i, p := range w.Pieces {
		merge := s.self + ".merge" + title(w.pieceNames[i])
		switch p.Kind {
		case stage.Reduce:
			done := s.Fresh("done")
			s.piece, s.partial = p, s.Fresh("partial")
			first += fmt.Sprintf("var %s %s\n", s.partial, w.partialType(p))
			copies, merges = copies+done+" := "+s.partial+"\n", merges+merge+"(&"+done+")\n"
		case stage.Sieved:
			h, kept := holder{s.Fresh("best"), s.Fresh("hasBest")}, s.Fresh("kept")
			s.holders[p] = h
			first += fmt.Sprintf("var %s %s\nvar %s %s\n", h.entry, s.Type(p.Entry), h.filled, s.Universe("bool"))
			copies += fmt.Sprintf("var %s %s\nif %s {\n%[1]s.rows = []%[4]s{%s}\n}\n", kept, w.partialType(p), h.filled, s.Type(p.Entry), h.entry)
			merges += merge + "(&" + kept + ")\n"
		}
	}
	return fmt.Sprintf("// sweep runs some of the rows, on any core. It returns what merges their results.\nfunc (%s *%s) sweep(%s, %s %s, %s *%[5]s) func() {\n",
		s.self, w.name, lo, hi, s.Universe("int"), at) + first +
		s.each(fmt.Sprintf("%s := %s; %[1]s < %[3]s; %[1]s++", s.index, lo, hi), w.Sweep, s.line("*%s = %s", at, s.index)) +
		copies + "return func() {\n" + merges + "}\n}\n\n"
}

// keep returns the statement by which a sweep holds an entry of a sieve, if it is the best so far.
func (s *site) keep(p *stage.Piece, fields []string) string {
	h, entry := s.holders[p], s.Type(p.Entry)+"{"+strings.Join(fields, ", ")+"}"
	if p.Sieve.Rank == nil {
		return fmt.Sprintf("%s, %s = %s, %s", h.entry, h.filled, entry, s.Universe("true"))
	}
	row := s.Fresh("entry")
	rank := row + "." + p.Sieve.Rank.Name()
	return fmt.Sprintf("if %s := (%s); %s {\n%s, %s = %[1]s, %[6]s\n}",
		row, entry, s.passes(p.Sieve, rank, h.entry+"."+p.Sieve.Rank.Name(), "!"+h.filled), h.entry, h.filled, s.Universe("true"))
}

// sweepFirst returns the code before a loop that sweeps its rows, so many from the one in the variable from, and moves that on.
func (s *site) sweepFirst(from, rows string) string {
	s.round = s.variable("round")
	begin, ready := fmt.Sprintf("%s := %s.Begin(%s-%s, %s)\n", s.round, s.gate, rows, from, s.cost()), []string{s.round + ".Sweeps"}
	for _, test := range s.Iteration.Settled {
		ready = append(ready, s.test(test))
	}
	values, last := []string{"from: " + from}, ""
	for _, v := range slices.DeleteFunc(slices.Clone(s.fields), func(v *ir.Var) bool { return s.Iteration.Inputs[v] == nil }) {
		if values = append(values, s.fieldNames[v]+": "+s.input(v)); s.Iteration.TimeOf(v) == iteration.State {
			last += s.input(v) + " = " + s.self + "." + s.fieldNames[v] + "\n"
		}
	}
	return begin + fmt.Sprintf("if %s {\n%s := &%s{%s}\n%s = %s(%[5]s, %[2]s.open, %[2]s.sweep)\n%[7]s}\n// The loop runs the rows that the sweep has left.\n",
		strings.Join(ready, " && "), s.self, s.name, strings.Join(values, ", "), from, s.runtime("stage", "Sweep"), last)
}

// sweepCounted returns what goes before a loop that counts to limit, and the edit that makes it start where the sweep ends.
func (s *site) sweepCounted(loop *ast.ForStmt, limit string) (string, []edit) {
	from, start := s.variable("from"), loop.Init.(*ast.AssignStmt).Rhs[0]
	return from + " := " + s.take(start, true) + "\n" + s.sweepFirst(from, limit), []edit{{start.Pos(), start.End(), from}}
}
