// Package readergen gives a script's described variables their reading code.
//
// It binds each source of a description to a variable and each column to a
// field, finds the fields that the script can observe, and writes a function
// that converts just those. The serial and the parallel form share all of this,
// so they convert the same cells and meet the same errors.
package readergen

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Source tells later phases, and the user, how one variable is filled.
type Source struct {
	Name string // of the variable, in the main package
	Pos  token.Position

	// Maker names the function whose call, in the variable's initialiser,
	// gives the source. If Lazy, that is a chunk.PartedProducer, and its rows
	// may be taken at any time.
	Maker string
	Lazy  bool
	Plain bool // it is read on one thread

	Format    string   // empty if the script has a reader of its own
	Read      string   // and then its function that reads a part
	Converted []string // columns; none for a matrix whose files name them
	Columns   int      // how many a file has; zero if only the files know
	SplitBy   []string

	UsedFields []string
	// SplitFields are fields whose values, taken together and compared with
	// ==, are never in two files. The source checks that as it reads.
	SplitFields []string

	Notes []string // what was not done, and why
}

// Rewrite returns p with each of the description's variables initialised from its files. Analyse gives the
// facts about a rewritten program. If it is nil, the files are read on one thread, and rows keep their types.
func Rewrite(p *script.Program, d *datadesc.Description, analyse func(*script.Program) (*analysis.Facts, error)) (*script.Program, []Source, error) {
	if !p.Main.Own {
		return nil, nil, errors.New("a script that uses cgo cannot have a data description; move the cgo code to a package of its own")
	}
	var bindings []*binding
	var errs []error
	for _, source := range d.Sources {
		b, err := bind(p, source)
		bindings, errs = append(bindings, b), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(bindings, func(a, b *binding) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.variable.Pos(), b.variable.Pos()))
	})

	byType := analysis.New(lower.New(p))
	for _, b := range bindings {
		b.analyse(byType)
		b.plain, b.whole = analyse == nil, analyse == nil
	}
	// Only a program that has its rows can be analysed. So the best one is written, and then made safe if need be.
	rewritten, err := write(p, bindings)
	if err == nil && analyse != nil && slices.ContainsFunc(bindings, (*binding).presumes) {
		facts, _ := analyse(rewritten) // With no facts, nothing that was presumed holds.
		withdrawn := false
		for _, b := range bindings {
			withdrawn = b.withdraw(facts) || withdrawn
		}
		if withdrawn {
			rewritten, err = write(p, bindings)
		}
	}
	var sources []Source
	for _, b := range bindings {
		sources = append(sources, b.facts(p))
	}
	return rewritten, sources, err
}

func write(p *script.Program, bindings []*binding) (*script.Program, error) {
	w := &writer{Editor: p.Edit(), program: p}
	// A struct that is read from an object keeps its fields, since all are converted.
	settled := map[token.Pos]bool{}
	for _, b := range bindings {
		if b.whole && b.row != nil {
			settled[declaration(b.row)] = true
		}
		for _, f := range b.fields {
			for _, t := range f.all() {
				if t.kind == kindStruct {
					settled[declaration(t.base.Underlying().(*types.Struct))] = true
				}
			}
		}
	}
	for _, b := range bindings {
		w.source(b)
		if b.row != nil && b.Reader == nil && !settled[declaration(b.row)] {
			settled[declaration(b.row)] = true
			w.prune(b)
		}
	}
	w.initialise(bindings)
	w.delayOthers(bindings)
	return w.ApplyReordering()
}

// unmarshals reports whether converting a row calls an UnmarshalText.
func (b *binding) unmarshals() bool {
	return slices.ContainsFunc(b.fields, func(f *field) bool { return f.converted() && f.unmarshalers() != nil })
}

// presumes reports whether what was written for b needs facts to be right.
func (b *binding) presumes() bool { return b.pruned || b.unmarshals() }

// withdraw gives up what the facts, which may be nil, do not bear out. It reports whether there was any.
func (b *binding) withdraw(facts *analysis.Facts) bool {
	if facts == nil {
		if b.plain, b.whole = b.unmarshals(), b.pruned; b.plain {
			b.notes = append(b.notes, "read on one thread: the script is too large to tell what an UnmarshalText does")
		}
		return b.presumes()
	}
	scope := facts.Script.Main.Types.Scope()
	if b.unmarshals() {
		if err := facts.Isolated(scope.Lookup(b.converter).(*types.Func)); err != nil {
			b.plain, b.notes = true, append(b.notes, fmt.Sprint("read on one thread: an UnmarshalText ", err))
		}
	}
	if b.pruned {
		row := ir.ElemOf(scope.Lookup(b.Name).Type()).Underlying().(*types.Struct)
		if at, hides := facts.HidesCapacity(row); !hides {
			b.whole, b.notes = true, append(b.notes,
				fmt.Sprintf("rows keep their unused fields: a slice's spare capacity, which depends on their size, may matter (%s)", facts.Script.Fset.Position(at)))
		}
	}
	return b.plain || b.whole
}

func (b *binding) facts(p *script.Program) Source {
	s := Source{
		Name: b.Name, Pos: p.Fset.Position(b.variable.Pos()), Maker: b.maker, Plain: b.plain,
		Format: string(b.Format), SplitBy: b.SplitBy, Notes: b.notes,
		Lazy: b.Reader == nil && !b.ByColumns && !b.plain,
	}
	if b.Reader != nil {
		s.Read = b.Reader.Read
	}
	if b.positional {
		s.Columns = len(b.FileColumns())
	}
	provable := true
	for _, f := range b.fields {
		if f.used && f.variable != nil {
			s.UsedFields = append(s.UsedFields, f.variable.Name())
		}
		if f.converted() {
			s.Converted = append(s.Converted, f.name())
			s.Lazy = s.Lazy && f.unmarshalers() == nil
		}
		if f.key {
			// Different texts may unmarshal to one value.
			provable = provable && f.used && f.variable != nil && f.kind != kindText && f.kind != kindBytes && !f.pointer
			if provable {
				s.SplitFields = append(s.SplitFields, f.variable.Name())
			}
		}
	}
	if b.row == nil && !b.positional {
		s.Converted = nil
	}
	if !provable {
		s.SplitFields = nil
	}
	return s
}
