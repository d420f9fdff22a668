package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/codegen/distribute"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file writes what a stage's Travel asks for.

// guest returns the declarations by which other ranks run the stage, if they may.
func (w *stageWriter) guest() string {
	t := w.Travel
	if t == nil {
		return ""
	}
	s := w.method()
	cargo := distribute.Cargo{Editor: w.editor, Facts: w.Facts, Footprint: t.Footprint,
		Import: func(path string) string { return w.editor.ImportIn(w.pkg, stagesFile, path) }}
	fixed := s.addresses(s.self, t.Copied)
	for _, v := range t.Shared {
		function := "Share"
		if slices.Contains(t.Changing, v) {
			function = "Carry"
		} else if v == t.Spent {
			function = "Spend"
		}
		fixed = append(fixed, s.runtime("stage", function)+"("+s.Value(v)+")")
	}
	for _, v := range filled(t) {
		fixed = append(fixed, s.runtime("stage", "Bounds")+"(&"+s.Value(v)+")")
	}
	text := fmt.Sprintf("// Fixed lists what the other ranks are given copies of.\nfunc (%s *%s) Fixed() (%s, []interface{}) {\nreturn %q, []interface{}{%s}\n}\n\n",
		s.self, w.name, s.Universe("string"), w.pkg.Types.Path()+"."+w.name, strings.Join(append(fixed, cargo.Values()...), ", "))

	body, owner := s.self+" := &"+w.name+"{}\n", s.Fresh("owner")
	for i, p := range w.Pieces {
		name := w.pieceNames[i]
		switch shuffle := t.Shuffles[p]; {
		case p.Kind == stage.Reduce || p.Kind == stage.Sieved:
			body += s.initPiece(p, name)
		case shuffle == nil:
		case shuffle.Add != nil:
			body += s.spreadRows(i) + "(" + s.Universe("nil") + ")\n"
		default: // The commit has a stage to itself, so that its state can be replaced while prepare runs.
			body += fmt.Sprintf("{\n%s := &%s{}\n%s.%s.Init(%[1]s.commit%[5]s, %s, %s)\n%s}\n",
				owner, w.name, s.self, name, title(name), s.Universe("nil"), s.keyCloner(p.Key.Type()),
				s.initFillers(p, owner)+s.outgrow(p, name, owner)+s.spread(i, owner))
		}
	}
	body += s.divert(false) + s.fills(false) + s.combines()
	t.Guest = w.typeName(nil, "Guest")
	return text + cargo.Guest(t.Guest, "prepare chunks for "+w.name,
		fmt.Sprintf("%sreturn %s(%s, %s, %[3]s.prepare%[5]s)\n", body, s.runtime("stage", "Host"), s.self, s.loopLiteral(), s.pieceList()))
}

func (s *site) addresses(owner string, vars []*ir.Var) (list []string) {
	for _, v := range vars {
		list = append(list, "&"+owner+"."+s.field(v))
	}
	return list
}

// depart returns the statements of start that let the run use other ranks, if it may.
func (s *site) depart() (text string) {
	if s.Travel == nil {
		return ""
	}
	for i, p := range s.Pieces {
		if shuffle := s.Travel.Shuffles[p]; shuffle != nil && shuffle.Add == nil {
			text += s.spread(i, s.self)
		}
	}
	return fmt.Sprintf("%s%s.run.Travel(%[2]s)\n", text+s.divert(true)+s.fills(true)+s.combines(), s.self)
}

// combines returns the statements that let partials merge on their way to rank 0.
func (s *site) combines() (text string) {
	for _, p := range s.Travel.Combined {
		into, from, body := s.Fresh("into"), s.Fresh("from"), ""
		for _, r := range p.Reductions {
			switch f := s.partials[r]; r.Operation {
			case stage.Arithmetic:
				body += fmt.Sprintf("%s.%s %s= %s.%[2]s\n", into, f, r.Tok, from)
			case stage.Exact:
				body += fmt.Sprintf("%s.%s.Merge(&%s.%[2]s)\n", into, f, from)
			case stage.Extreme:
				body += fmt.Sprintf("if !%s.has%s {\n%[1]s.%[3]s, %[1]s.has%[2]s = %[4]s.%[3]s, %[4]s.has%[2]s\n} else if %[4]s.has%[2]s {\n%[1]s.%[3]s = %[5]s(%[1]s.%[3]s, %[4]s.%[3]s)\n}\n",
					into, title(f), f, from, s.extreme(r))
			}
		}
		text += fmt.Sprintf("%s.%s.Combine(func(%s, %s *%s) {\n%s})\n", s.self, s.pieceNames[slices.Index(s.Pieces, p)], into, from, s.partialType(p), body)
	}
	return text
}

// filled returns the distributed slices whose elements a stage sets.
func filled(t *stage.Travel) (targets []*ir.Var) {
	for _, f := range t.Fills {
		if f.Target != nil {
			targets = append(targets, f.Target)
		}
	}
	return targets
}

// fills returns the statements that let rows stay on the ranks that make them. Only the script's own stage has the slices.
func (s *site) fills(own bool) (text string) {
	for _, f := range s.Travel.Fills {
		piece := "&" + s.self + "." + s.pieceNames[slices.Index(s.Pieces, f.Piece)]
		if r := f.Reduction; r == nil {
			text += fmt.Sprintf("%s(%s, &%s, func(row *%s) (%s, %s) { return row.%s, row.%s })\n", s.runtime("stage", "KeepScattered"),
				piece, s.Value(f.Target), s.Type(f.Piece.Entry), s.Universe("int"), s.Type(f.Value.Type()), f.Index.Name(), f.Value.Name())
		} else {
			target := s.Universe("nil")
			if own {
				target = "&" + s.Place(r.Target)
			}
			text += fmt.Sprintf("%s(%s, %s, func(x *%s) *%s { return &x.%s })\n", s.runtime("stage", "KeepAppended"),
				piece, target, s.partialType(f.Piece), s.Type(r.Target.Typ), s.partials[r])
		}
	}
	return text
}

// divert returns the statement that lets the ranks write a piece's output, if they may. Only the script's own stage has the writer.
func (s *site) divert(own bool) string {
	o := s.Travel.Output
	if o == nil {
		return ""
	}
	sink, holder, field, unless := s.Universe("nil"), "", "", ""
	if o.Reduction != nil {
		holder, field = s.partialType(o.Piece), s.partials[o.Reduction]
	} else {
		holder, field = s.Type(o.Piece.Entry), o.Line.Name()
	}
	for _, flag := range o.Unless {
		unless += fmt.Sprintf("if x.%s {\nreturn %s\n}\n", flag.Name(), s.Universe("nil"))
	}
	switch {
	case !own:
	case o.Reduction != nil:
		sink = s.runtime("stage", "To") + "(" + s.Place(o.Reduction.Target) + ")"
	case o.Records:
		sink = s.runtime("scan", "ToRecords") + "(" + s.Value(o.Writer) + ")"
	default:
		sink = s.runtime("stage", "To") + "(" + s.Value(o.Writer) + ")"
	}
	return fmt.Sprintf("%s.%s.Divert(%s, func(x *%s) *[]%s {\n%sreturn &x.%s\n})\n",
		s.self, s.pieceNames[slices.Index(s.Pieces, o.Piece)], sink, holder, s.Universe("byte"), unless, field)
}

func (s *site) spread(piece int, owner string) string {
	state := s.addresses(owner, s.spreadState(s.Pieces[piece]))
	return fmt.Sprintf("%s.%s.Spread(%s)\n", s.self, s.pieceNames[piece], strings.Join(state, ", "))
}

// spreadState returns what a keyed commit is given copies of. Maps that stay in partitions are not among those: each rank has its share.
func (s *site) spreadState(p *stage.Piece) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(s.Travel.Shuffles[p].State), func(v *ir.Var) bool {
		return s.outgrows(p) && slices.ContainsFunc(p.Tables, func(t stage.Table) bool { return t.Map == v })
	})
}

func (s *site) spreadRows(piece int) string {
	p := s.Pieces[piece]
	shuffle := s.Travel.Shuffles[p]
	return fmt.Sprintf("%s(&%s.%s, %s, func(row *%s) %s { return row.%s })", s.runtime("stage", "SpreadRows"), s.self, s.pieceNames[piece],
		s.Value(shuffle.Add.Callee), s.Type(p.Entry), s.Type(shuffle.Addend.Type().Underlying()), shuffle.Addend.Name())
}

// placeRows returns the statement of open that sends each row to the rank of the group that it is weighed by, if there is one.
func (w *stageWriter) placeRows() string {
	if w.Travel == nil || w.Travel.Place == nil {
		return ""
	}
	s := w.method()
	return fmt.Sprintf("%s.indexes.Place(func(%s %s) %[3]s {\n%s})\n", s.self, s.Declare(w.Iteration.Source.Index), s.Universe("int"), s.Stmts(w.Travel.Place))
}

// calleeAbroad is Callee for the call that measures a matrix whose rows are shuffled.
func (s *site) calleeAbroad(call *ir.Stmt) (string, []string) {
	if s.Travel == nil {
		return "", nil
	}
	for i, p := range s.Pieces {
		if shuffle := s.Travel.Shuffles[p]; shuffle != nil && shuffle.Stride == call {
			return s.runtime("kernel", "StrideAbroad"), []string{s.spreadRows(i)}
		}
	}
	return "", nil
}

func (s *site) Element(slice ir.Value, index string) string {
	v, _ := slice.(*ir.Var)
	if s.rows == "" && slices.Contains(s.Fetched, slice) {
		return fmt.Sprintf("(*%s(%s, %s))", s.runtime("distributed", "At"), s.Value(slice), index)
	}
	if s.rows == "" || s.Travel == nil || !slices.Contains(s.Travel.Shared, v) {
		return ""
	}
	return fmt.Sprintf("(*%s(%s, %d, %s.%s, %s))", s.runtime("stage", "Item"), s.rows, slices.Index(s.Travel.Shared, v), s.self, s.field(v), index)
}

// goAbroad says that what the site writes from now on may run on other ranks: a piece's keyed commit, or with nil, prepare or a reducer.
func (s *site) goAbroad(keyed *stage.Piece) {
	switch t := s.Travel; {
	case t == nil:
	case keyed == nil:
		s.abroad, s.sent = true, slices.Concat(t.Copied, t.Shared, filled(t))
		for stmt := range ir.All(s.Prepare.Body) {
			if stmt.IsRow(ir.RowOrdinal) { // Its operand is not written.
				s.sent = append(s.sent, stmt.Uses()...)
			}
		}
	case t.Shuffles[keyed] != nil && t.Shuffles[keyed].Add == nil:
		s.abroad, s.sent = true, t.Shuffles[keyed].State
	}
}

// assertAbroad gives up the stage if code for other ranks needs what they will not have, which would otherwise be a wrong answer.
func (s *site) assertAbroad(have bool, what string) {
	if s.abroad && !have {
		panic(iteration.Internal("the other ranks would lack %s", what))
	}
}
