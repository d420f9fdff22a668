package codegen

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// pieceType returns the runtime's type for a piece.
func (s *site) pieceType(p *stage.Piece) string {
	generic := func(pkg, name string, args ...string) string {
		return s.runtime(pkg, name) + "[" + strings.Join(args, ", ") + "]"
	}
	switch p.Kind {
	case stage.Ordered:
		return generic("stage", "Ordered", s.Type(p.Entry))
	case stage.Keyed:
		return generic("stage", map[bool]string{false: "Keyed", true: "Relay"}[p.Relayed], s.Type(p.Key.Type()), s.Type(p.Entry), s.Type(p.Slot))
	case stage.Tail:
		return generic("stage", "Tail", s.Type(p.Entry))
	case stage.Reduce, stage.Sieved:
		return generic("stage", "Reduce", s.Type(p.Entry), s.partialType(p))
	case stage.Scatter:
		return generic("stage", "Scatter", s.Type(p.Entry))
	}
	var args []string
	for t := range ir.NamedOf(p.Reductions[0].Target.Typ).TypeArgs().Types() {
		args = append(args, s.Type(t))
	}
	return generic("chunk", map[stage.Kind]string{stage.Append: "Appender", stage.Group: "Splitter"}[p.Kind], args...)
}

func (w *stageWriter) partialType(p *stage.Piece) string {
	if w.partialNames[p] == "" {
		w.partialNames[p] = w.typeName(nil, "Partial")
	}
	return w.partialNames[p]
}

// initPiece returns the statement that gives a piece its methods.
func (s *site) initPiece(p *stage.Piece, name string) string {
	args := []string{s.self + ".commit" + title(name)}
	switch p.Kind {
	case stage.Keyed:
		args = append(args, s.self+".store"+title(name), s.keyCloner(p.Key.Type()))
	case stage.Reduce, stage.Sieved:
		args = append(args, s.self+".merge"+title(name))
	case stage.Scatter, stage.Tail:
	default:
		return ""
	}
	return fmt.Sprintf("%s.%s.Init(%s)\n", s.self, name, strings.Join(args, ", "))
}

// readsEntry reports whether a piece's commit needs anything from prepare but the number of entries.
func readsEntry(p *stage.Piece) bool {
	return ir.Any(p.Commit.Body, func(s *ir.Stmt) bool { return slices.Contains(s.Uses(), p.Row) })
}

// entries returns a loop that runs a piece's commit for each of a slice of entries.
func (s *site) entries(p *stage.Piece, rows string) string {
	if !readsEntry(p) {
		return s.each("range "+rows, p.Commit)
	}
	i := s.Fresh("i")
	return s.each(i+" := range "+rows, p.Commit, s.line("%s := &%s[%s]", s.Declare(p.Row), rows, i))
}

// commit returns the methods of a piece that runs on workers.
func (w *stageWriter) commit(p *stage.Piece, name string) string {
	state := commentText(strings.Join(p.State, ", "))
	switch p.Kind {
	case stage.Keyed:
		return w.keyed(p, title(name), state) + w.commitLarge(p, title(name), state)
	case stage.Reduce:
		return w.reduce(p, title(name), state)
	case stage.Sieved:
		return w.sieve(p, title(name), state)
	case stage.Tail:
		s := w.method()
		rows := s.Fresh("rows")
		s.marked, s.growths = p.Outputs, map[*ir.Stmt]string{}
		for _, appends := range p.Growing {
			growth := w.growth(s, name, appends[0].Args[0].Type())
			for _, op := range appends {
				s.growths[op] = growth
			}
		}
		return fmt.Sprintf("// commit%s updates %s in row order, once the keys are done with the rows.\nfunc (%s *%s) commit%[1]s(%[5]s []%s) {\n%s}\n\n",
			title(name), state, s.self, w.name, rows, s.Type(p.Entry), s.entries(p, rows))
	case stage.Scatter:
		if w.Swept {
			return ""
		}
		s := w.method()
		rows := s.Fresh("rows")
		return fmt.Sprintf("// commit%s sets each row's own elements of %s.\nfunc (%s *%s) commit%[1]s(%[5]s []%s) {\n%s}\n\n",
			title(name), state, s.self, w.name, rows, s.Type(p.Entry), s.entries(p, rows))
	}
	return ""
}

func (w *stageWriter) keyed(p *stage.Piece, name, state string) string {
	s := w.method()
	rows, slots, i, fresh := s.Fresh("rows"), s.Fresh("slots"), s.Fresh("i"), s.Fresh("fresh")
	row, slot, key := s.Declare(p.Row), s.Declare(p.SlotVar), s.Fresh("key")
	keyType := s.Type(p.Key.Type())
	s.lane = slots + ".Lane()"
	s.goAbroad(p)
	var loads, stores string
	for _, t := range p.Tables {
		table := s.Value(t.Map)
		loads += fmt.Sprintf("%s.%s, %[1]s.%[3]s = %s\n", slot, t.Value, t.Present, s.onMap(library.OpLookup, t.Map, table+"["+row+".Key]", table, row+".Key"))
		value := slot + "." + t.Value
		stores += fmt.Sprintf("if %s.%s {\n%s\n}", slot, t.Present, s.onMap(library.OpSet, t.Map, table+"["+key+"] = "+value, table, key, value))
		if t.Deletes {
			stores += " else {\n" + s.onMap(library.OpDelete, t.Map, s.Universe("delete")+"("+table+", "+key+")", table, key) + "\n}"
		}
		stores += "\n"
	}
	find := s.line("%s := &%s[%s]\n%s, %s := %s.Find(%[1]s.Hash, %[1]s.Key)\nif %[5]s {\n%[7]s}", row, rows, i, slot, fresh, slots, loads)
	if p.Once {
		find = s.line("%s := &%s[%s]\nif _, %s := %s.Find(%[1]s.Hash, %[1]s.Key); !%[4]s {\ncontinue // Only a key's first row can change anything.\n}", row, rows, i, fresh, slots)
		stores = "// It is left to the tail.\n"
	} else if len(p.Tables) == 0 {
		find, stores = s.line("%s%s := &%s[%s]", s.fetchAhead(p, rows, i), row, rows, i), "// It was changed in place.\n"
	}
	return fmt.Sprintf("// commit%s updates %s for some of the keys. Each key's rows come in input order.\n", name, state) +
		fmt.Sprintf("func (%s *%s) commit%s(%s []%s[%s, %s], %s *%s[%[6]s, %[10]s]) {\n%s}\n\n", s.self, w.name, name,
			rows, s.runtime("stage", "Entry"), keyType, s.Type(p.Entry), slots, s.runtime("stage", "Slots"), s.Type(p.Slot),
			s.each(i+" := range "+rows, p.Commit, find)) +
		fmt.Sprintf("// store%s puts a key's state back where the script keeps it.\nfunc (%s *%s) store%[1]s(%[4]s %s, %s *%s) {\n%s}\n\n",
			name, s.self, w.name, key, keyType, slot, s.Type(p.Slot), stores)
}

// fetchAhead returns a statement that fetches the slice which a later entry adds, if the piece adds one. A lane's slices lie
// too far apart for the processor to foresee them.
func (s *site) fetchAhead(p *stage.Piece, rows, i string) string {
	const distance = 12
	for _, load := range p.Commit.Body {
		if load.Op == ir.Load && load.Place.Root == p.Row && ir.Any(p.Commit.Body, func(add *ir.Stmt) bool {
			return library.RoleOf(add) == library.AddRow && add.Args[2] == load.Dst[0]
		}) {
			return fmt.Sprintf("if %s+%d < %s(%s) {\n%s := &%[4]s[%[1]s+%[2]d]\n%[6]s(%s)\n}\n",
				i, distance, s.Universe("len"), rows, s.Value(p.Row), s.runtime("kernel", "Fetch"), s.Place(load.Place))
		}
	}
	return ""
}

func (w *stageWriter) reduce(p *stage.Piece, name, state string) string {
	s := w.method()
	rows := s.Fresh("rows")
	s.piece, s.partial = p, s.Fresh("partial")
	used := map[string]bool{"Reset": true}
	var fields, merges, kept, expects string
	for _, r := range p.Reductions {
		f := unique(stage.Identifier(r.Label), used, func(name string) bool { return used["has"+title(name)] })
		w.partials[r], used["has"+title(f)] = f, true
		part, t := s.partial+"."+f, s.Type(r.Target.Typ)
		var target, merge string
		if r.Operation != stage.Tally {
			target = s.Place(r.Target)
		}
		switch r.Operation {
		case stage.Arithmetic:
			merge = fmt.Sprintf("%s %s= %s\n", target, r.Tok, part)
			if r.Target.Kind != ir.Local { // No row may have touched the place, and it need not exist.
				merge = fmt.Sprintf("if %s != 0 {\n%s}\n", part, merge)
			}
		case stage.Extreme:
			fields += "has" + title(f) + " " + s.Universe("bool") + "\n"
			merge = fmt.Sprintf("if %s.has%s {\n%s = %s(%[3]s, %[5]s)\n}\n", s.partial, title(f), target, s.extreme(r), part)
		case stage.Concatenate:
			growth := w.growth(s, f, r.Target.Typ)
			merge = fmt.Sprintf("if %s(%s) > 0 {\n%s = %s.%s.Extend(%[4]s.run, %[3]s, %[2]s)\n}\n", s.Universe("len"), part, target, s.self, growth)
		case stage.Exact:
			t, merge = s.Type(ir.ElemOf(r.Target.Typ)), fmt.Sprintf("%s.Merge(&%s)\n", target, part)
			kept += fmt.Sprintf("%s: %s.Emptied(), ", f, part)
		case stage.Tally:
			t, merge = s.runtime("stage", "Tally")+"["+t+"]", part+".Apply()\n"
			expects += fmt.Sprintf("%s.Expect(%s(%s))\n", part, s.Universe("len"), rows)
			kept += fmt.Sprintf("%s: %s.Emptied(), ", f, part)
		case stage.Write:
			t, merge = "[]"+s.Universe("byte"), fmt.Sprintf("if %s(%s) > 0 {\n%s.Write(%[2]s)\n}\n", s.Universe("len"), part, target)
		}
		if r.Operation == stage.Concatenate || r.Operation == stage.Write {
			kept += fmt.Sprintf("%s: %s[:0], ", f, part)
		}
		fields, merges = fields+f+" "+t+"\n", merges+merge
	}
	s.goAbroad(nil)
	partial := w.partialType(p)
	text := fmt.Sprintf("// %s is what a run of rows adds to %s.\ntype %[1]s struct {\n%[3]s}\n\n", partial, state, fields)
	if kept != "" {
		text += fmt.Sprintf("// Reset empties the partial and keeps its storage.\nfunc (%s *%s) Reset() {\n*%[1]s = %[2]s{%s}\n}\n\n", s.partial, partial, kept)
	}
	if !w.Swept {
		text += fmt.Sprintf("// commit%s reduces a run of rows.\nfunc (%s *%s) commit%[1]s(%[4]s []%s, %s *%s) {\n%s}\n\n",
			name, s.self, w.name, rows, s.Type(p.Entry), s.partial, partial, expects+s.entries(p, rows))
	}
	return text + fmt.Sprintf("// merge%s applies the partials, in input order.\nfunc (%s *%s) merge%[1]s(%[4]s *%s) {\n%s}\n\n",
		name, s.self, w.name, s.partial, partial, merges)
}

// sieve returns the methods of a piece whose partial is a list of the entries that may do something.
func (w *stageWriter) sieve(p *stage.Piece, name, state string) string {
	s, partial := w.method(), w.partialType(p)
	rows, kept := s.Fresh("rows"), s.Fresh("kept")
	text := fmt.Sprintf("// %s holds the rows of a run that may change %s.\ntype %[1]s struct {\nrows []%[3]s\n}\n\n", partial, state, s.Type(p.Entry))
	if !w.Swept {
		text += fmt.Sprintf("// Reset empties the partial and keeps its storage.\nfunc (%s *%s) Reset() {\n%[1]s.rows = %[1]s.rows[:0]\n}\n\n", kept, partial) +
			fmt.Sprintf("// commit%s drops the rows that another makes of no account.\nfunc (%s *%s) commit%[1]s(%[4]s []%s, %s *%s) {\n%s}\n\n",
				name, s.self, w.name, rows, s.Type(p.Entry), kept, partial, s.sift(p.Sieve, rows, kept+".rows"))
	}
	s = w.method()
	kept, s.marked = s.Fresh("kept"), p.Outputs
	return text + fmt.Sprintf("// merge%s commits the other rows, in input order.\nfunc (%s *%s) merge%[1]s(%[4]s *%s) {\n%s}\n\n",
		name, s.self, w.name, kept, partial, s.entries(p, kept+".rows"))
}

// sift returns the statements that append to kept the rows which pass a sieve.
func (s *site) sift(sieve *stage.Sieve, rows, kept string) string {
	if sieve.Rank == nil {
		return fmt.Sprintf("%s = %s(%[1]s, %[3]s[%s(%[3]s)-1])\n", kept, s.Universe("append"), rows, s.Universe("len"))
	}
	i, rank, best := s.Fresh("i"), s.Fresh("rank"), s.Fresh("best")
	test := s.passes(sieve, rank, best, s.Universe("len")+"("+kept+") == 0")
	return fmt.Sprintf("var %s %s\nfor %s := range %s {\nif %s := %[4]s[%[3]s].%[6]s; %s {\n%[1]s, %[8]s = %[5]s, %[9]s(%[8]s, %[4]s[%[3]s])\n}\n}\n",
		best, s.Type(sieve.Rank.Type()), i, rows, rank, sieve.Rank.Name(), test, kept, s.Universe("append"))
}

// passes returns the condition on which a sieve keeps an entry, given the ranks of it and of the last one kept, unless there is none.
func (s *site) passes(sieve *stage.Sieve, rank, best, none string) string {
	switch t := sieve.Rank.Type(); {
	case library.Time.IsType(t):
		return fmt.Sprintf("%s.Compare(%s) %s 0 || %s(%[1]s) || %[4]s(%[2]s) || %[5]s", rank, best, sieve.Keeps, s.runtime("stage", "Monotonic"), none)
	case ir.IsFloat(t):
		none += fmt.Sprintf(" && %s >= %[1]s", rank) // A NaN beats nothing.
	}
	return fmt.Sprintf("%s %s %s || %s", rank, sieve.Keeps, best, none)
}

// fold returns the statement that combines a row's value with a reduction's partial.
func (s *site) fold(r *stage.Reduction, op token.Token, value string) string {
	part := s.partial + "." + s.partials[r]
	switch r.Operation {
	case stage.Arithmetic:
		if value == "1" && op == token.ADD {
			return part + "++"
		}
		return fmt.Sprintf("%s %s= %s", part, op, value)
	case stage.Extreme:
		return fmt.Sprintf("if %s := %s; %s.has%s {\n%s = %s(%[5]s, %[1]s)\n} else {\n%[5]s, %[3]s.has%[4]s = %[1]s, %[7]s\n}",
			s.Fresh("v"), value, s.partial, title(s.partials[r]), part, s.extreme(r), s.Universe("true"))
	case stage.Tally:
		return part + map[token.Token]string{token.ADD: ".Add(", token.SUB: ".Sub("}[op] + value + ")"
	case stage.Exact:
		return part + ".Add(" + value + ")"
	case stage.Write:
		value += "..."
	}
	return fmt.Sprintf("%s = %s(%[1]s, %[3]s)", part, s.Universe("append"), value)
}

// extreme returns the function that picks one of two values for a reduction.
func (s *site) extreme(r *stage.Reduction) string {
	if r.Func != nil {
		return s.Object(r.Func)
	}
	return s.Universe(r.Name)
}

// joinedWrite returns the function that takes the place of an ordered piece's write, and the operands that it takes first.
func (s *site) joinedWrite(p *stage.Piece, name string) (string, []string) {
	write := fmt.Sprintf("%s.%s.Join(func(row *%s) %s { return row.%s }, %s).Write",
		s.self, name, s.Type(p.Entry), s.Type(p.Line.Type()), p.Line.Name(), s.Universe(strconv.FormatBool(p.Breaks)))
	if ref, ok := p.Joined.Callee.(*ir.FuncRef); ok && library.WriteEncoded.Names(ref.Object) {
		return s.qualified(library.WriteEncodedBy), []string{write}
	}
	return write, nil
}

// growth gives the stage a field that appends to a slice, and returns its name.
func (w *stageWriter) growth(s *site, name string, slice types.Type) string {
	field := unique(name+"Growth", w.members, nil)
	w.extraFields += fmt.Sprintf("%s %s[%s]\n", field, s.runtime("stage", "Growth"), s.Type(ir.ElemOf(slice)))
	return field
}
