package readergen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/suggest"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// A binding joins a source of the description to a variable of the script.
type binding struct {
	*datadesc.Source
	variable *types.Var
	spec     *ast.ValueSpec
	file     int // that has spec, among the main package's

	positional bool // the description lists all of a file's columns
	element    types.Type
	row        *types.Struct // nil for a matrix
	fields     []*field
	reader     *reader

	usage            analysis.FieldUse
	skips            [][]skip
	plain            bool   // it must be read on one thread
	whole            bool   // its rows must keep all their fields
	pruned           bool   // they have lost some
	maker, converter string // names of generated functions
	notes            []string
}

// A field is a column, or a field of the row, or both.
type field struct {
	variable  *types.Var       // nil for a column of a matrix, one that only split_by needs, or an element
	column    string           // as a tag or the description names it; empty if only the variable does
	described *datadesc.Column // nil if the description does not list the column
	valueType

	path bool // it takes the file's name
	used bool
	key  bool
}

// asked returns the field as far as it decides which column it takes.
func (f *field) asked() table.Field {
	asked := table.Field{Column: f.column}
	if f.variable != nil {
		asked.Name = f.variable.Name()
	}
	return asked
}

func (f *field) name() string { return cmp.Or(f.column, f.asked().Name) }

func (f *field) converted() bool { return (f.used || f.key) && !f.path }

func bind(p *script.Program, source *datadesc.Source) (*binding, error) {
	b := &binding{Source: source}
	b.positional = len(b.FileColumns()) > 0 && (b.Format == datadesc.Fixed || b.Format == datadesc.Binary || !b.Header)
	if err := b.findVariable(p); err != nil {
		return nil, err
	}
	if b.Reader != nil {
		return b, b.bindReader(p)
	}
	switch element := b.element.Underlying().(type) {
	case *types.Struct:
		b.row = element
		return b, b.bindStruct(p)
	case *types.Slice:
		if types.Identical(element.Elem(), types.Typ[types.Float64]) {
			return b, b.bindMatrix()
		}
	}
	return nil, errorAt(p, b.variable, "the rows of %s are of type %s; make them structs, or []float64 for a matrix", b.Name, typeName(b.element))
}

func errorAt(p *script.Program, object types.Object, format string, args ...any) error {
	return fmt.Errorf("%s: %s", p.Fset.Position(object.Pos()), fmt.Sprintf(format, args...))
}

// typeName spells a type for a message.
func typeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == "main" {
			return ""
		}
		return pkg.Name()
	})
}

func (b *binding) findVariable(p *script.Program) error {
	var candidates []string
	for i, file := range p.Main.Files {
		for spec := range valueSpecs(file.Syntax) {
			for _, name := range spec.Names {
				if v, ok := p.Main.Info.Defs[name].(*types.Var); ok && name.Name == b.Name {
					b.variable, b.spec, b.file = v, spec, i
				} else if ok && spec.Values == nil && name.Name != "_" {
					candidates = append(candidates, name.Name)
				}
			}
		}
	}
	if b.variable == nil {
		remedy := fmt.Sprintf("declare var %s []Row outside any function", b.Name)
		if len(candidates) > 0 {
			remedy += ", or rename the source: " + suggest.Remedy(b.Name, candidates)
		}
		return fmt.Errorf("%s: the script has no package-level variable %s; %s", b.Pos, b.Name, remedy)
	}
	if b.spec.Values != nil {
		return errorAt(p, b.variable, "%s has a value here, but the description fills it; declare it with only its type", b.Name)
	}
	slice, ok := b.variable.Type().Underlying().(*types.Slice)
	if !ok {
		return errorAt(p, b.variable, "%s is of type %s; a described variable is a slice of rows", b.Name, typeName(b.variable.Type()))
	}
	b.element = slice.Elem()
	return nil
}

// valueSpecs yields a file's package-level variable declarations.
func valueSpecs(file *ast.File) iter.Seq[*ast.ValueSpec] {
	return func(yield func(*ast.ValueSpec) bool) {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
				for _, spec := range decl.Specs {
					if !yield(spec.(*ast.ValueSpec)) {
						return
					}
				}
			}
		}
	}
}

func columnNames(columns []*datadesc.Column) []string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

func (b *binding) bindStruct(p *script.Program) error {
	if !b.Header && !b.positional {
		return fmt.Errorf("%s: the files of %s have no header to name their columns; list them all under columns, in file order", b.Pos, b.Name)
	}
	b.fields = columnFields(b.row)
	var asked []table.Field
	for _, f := range b.fields {
		asked = append(asked, f.asked())
	}
	known := columnNames(b.Columns)
	if b.FileColumn != "" {
		known = append(known, b.FileColumn)
	}
	var errs []error
	for i, at := range table.Assign(asked, known) {
		f := b.fields[i]
		if f.path = at == len(b.Columns); at >= 0 && !f.path {
			f.described = b.Columns[at]
		}
		if err := b.bindField(p, f); err != nil {
			errs = append(errs, errorAt(p, f.variable, "%v", err))
		}
	}
	return errors.Join(append(errs, b.bindKeys())...)
}

func (b *binding) bindField(p *script.Program, f *field) error {
	name := f.variable.Name()
	if err := classifyField(p, f, nil); err != nil {
		return err
	}
	switch {
	case f.path && (f.kind != kindString || f.pointer):
		return fmt.Errorf("%s takes the file's name, so it must be a string", name)
	case f.path:
		return nil
	case f.kind.nests() && b.Format != datadesc.JSONL && b.Format != datadesc.Parquet:
		return fmt.Errorf(`no column converts to %s, the type of %s, since only JSON and Parquet have lists and objects; set format, or give the type an UnmarshalText method, or tag the field csv:"-"`,
			typeName(f.declared), name)
	case f.described == nil && b.positional:
		return fmt.Errorf(`field %s has no column in %s; tag it csv:"-" if it is to stay empty, list it as {partition: true} if folders give it, or tag it csv:"name" with the column's name: %s`,
			name, b.Name, suggest.Remedy(strings.ToLower(f.name()), columnNames(b.Columns)))
	case f.described == nil:
		return nil
	case f.column == "" || b.positional:
		f.column = f.described.Name
	}
	if !f.fits(f.described) {
		return fmt.Errorf("field %s is of type %s, but column %s is of type %s (%s); change one of them",
			name, typeName(f.declared), f.described.Name, f.described.Type, f.described.Pos)
	}
	return nil
}

// bindKeys marks the fields that split_by names, and adds those that the row lacks.
func (b *binding) bindKeys() error {
	if b.FileColumn != "" && slices.ContainsFunc(b.SplitBy, func(name string) bool { return nearest(name, []string{b.FileColumn}) == 0 }) {
		return nil // That promise cannot be broken.
	}
	for _, name := range b.SplitBy {
		var asked []table.Field
		for _, f := range b.fields {
			asked = append(asked, f.asked())
		}
		i := slices.Index(table.Assign(asked, []string{name}), 0)
		if i < 0 {
			i, b.fields = len(b.fields), append(b.fields, b.bareColumn(name))
		}
		if b.fields[i].key = true; b.fields[i].kind.nests() {
			return fmt.Errorf("%s: split_by names %s, which holds more than one value; name another column", b.Pos, name)
		}
	}
	return nil
}

// nearest returns the place of the column that a name from the description means, or -1.
func nearest(name string, columns []string) int {
	return table.Assign([]table.Field{{Column: name}}, columns)[0]
}

// bareColumn makes a field for a column that the row type lacks.
func (b *binding) bareColumn(name string) *field {
	f := &field{column: name, valueType: valueType{kind: kindString, pointer: true}}
	if at := nearest(name, columnNames(b.Columns)); at >= 0 {
		c := b.Columns[at]
		switch f.described, f.column = c, c.Name; {
		case c.Type == datadesc.Time || c.Layout != "":
			f.kind = kindTime
		case c.Type == "uint64":
			f.kind, f.bits = kindUint, 64
		case c.Type.Unsized() == datadesc.Int:
			f.kind, f.bits = kindInt, 64
		case c.Type.Unsized() == datadesc.Float:
			f.kind, f.bits = kindFloat, 64
		case c.Type == datadesc.Bool:
			f.kind = kindBool
		}
	}
	return f
}

// bindMatrix takes every column that is not described as something other than a number.
func (b *binding) bindMatrix() error {
	if len(b.SplitBy) > 0 || b.FileColumn != "" || len(b.FileColumns()) < len(b.Columns) {
		return fmt.Errorf("%s: %s is a matrix, whose rows have no fields for split_by, file_column or a partition to name; remove the key, or make the rows structs", b.Pos, b.Name)
	}
	for _, c := range b.Columns {
		f := &field{column: c.Name, described: c, valueType: valueType{kind: kindFloat, bits: 64}}
		f.used = f.fits(c)
		b.fields = append(b.fields, f)
	}
	return nil
}

// analyse finds the fields to convert, and the files that need not be read.
func (b *binding) analyse(facts *analysis.Facts) {
	if b.row == nil {
		return
	}
	b.usage = facts.FieldsUsed(b.element)
	if b.usage.Read == nil {
		b.notes = append(b.notes, "every field is converted: "+b.usage.Exposed)
	}
	for _, f := range b.fields {
		f.used = f.variable != nil && b.usage.Reads(f.variable)
	}
	if b.Reader == nil {
		b.skips = b.findSkips(facts.Script)
	}
}
