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
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/datadesc"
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

	Format    string   // empty if the script has a reader of its own
	Converted []string // columns; none for a matrix whose files name them
	Columns   int      // how many a file has; zero if only the files know
	SplitBy   []string

	UsedFields []string
	// SplitFields are fields whose values, taken together and compared with
	// ==, are never in two files. The source checks that as it reads.
	SplitFields []string

	Notes []string // what was not done, and why
}

// Rewrite returns p with each of the description's variables initialised from
// its files: on one thread if serial, and otherwise on all.
func Rewrite(p *script.Program, d *datadesc.Description, serial bool) (*script.Program, []Source, error) {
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

	code := buildCode(p)
	w := &writer{Editor: p.Edit(), program: p}
	var sources []Source
	// A struct that is read from an object keeps its fields, since all are converted.
	pruned := map[token.Pos]bool{}
	for _, b := range bindings {
		for _, f := range b.fields {
			for _, t := range f.all() {
				if t.kind == kindStruct {
					pruned[declaration(t.base.Underlying().(*types.Struct))] = true
				}
			}
		}
	}
	for _, b := range bindings {
		b.analyse(code)
		b.plain = b.plain || serial
		w.source(b)
		if !serial && b.row != nil && b.Reader == nil && !pruned[declaration(b.row)] {
			pruned[declaration(b.row)] = true
			w.prune(b, code)
		}
		sources = append(sources, b.facts(p))
	}
	w.initialise(bindings)
	w.delayOthers(bindings)
	rewritten, err := w.ApplyReordering()
	return rewritten, sources, err
}

func (b *binding) facts(p *script.Program) Source {
	s := Source{
		Name: b.Name, Pos: p.Fset.Position(b.variable.Pos()), Maker: b.maker,
		Format: string(b.Format), SplitBy: b.SplitBy, Notes: b.notes,
		Lazy: b.Reader == nil && !b.ByColumns && !b.plain,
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
