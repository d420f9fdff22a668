package readergen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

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

	element types.Type
	row     *types.Struct // nil for a matrix
	fields  []*field
	reader  *reader

	usage usage
	plain bool // it must be read on one thread
	maker string
	notes []string
}

// A field is a column, or a field of the row, or both.
type field struct {
	variable  *types.Var // nil for a column of a matrix, or one that only split_by needs
	column    string
	described *datadesc.Column // nil if the description does not list the column
	valueType

	path bool // it takes the file's name
	used bool
	key  bool
}

func (f *field) converted() bool { return (f.used || f.key) && !f.path }

// positional reports whether the description lists all of a file's columns.
func (b *binding) positional() bool {
	return len(b.Columns) > 0 && (b.Format == datadesc.Fixed || b.Format == datadesc.Binary || !b.Header)
}

func bind(p *script.Program, source *datadesc.Source) (*binding, error) {
	b := &binding{Source: source}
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
func valueSpecs(file *ast.File) func(func(*ast.ValueSpec) bool) {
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

// findColumn returns the described column that answers to a name, or nil.
func (b *binding) findColumn(name string) *datadesc.Column {
	i := slices.IndexFunc(b.Columns, func(c *datadesc.Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(b.Columns, func(c *datadesc.Column) bool { return sameName(c.Name, name) })
	}
	if i < 0 {
		return nil
	}
	return b.Columns[i]
}

func sameName(a, b string) bool {
	return a == b || table.Fold(a) != "" && table.Fold(a) == table.Fold(b)
}

func (b *binding) columnNames() []string {
	var names []string
	for _, c := range b.Columns {
		names = append(names, c.Name)
	}
	return names
}

func (b *binding) bindStruct(p *script.Program) error {
	if !b.Header && len(b.Columns) == 0 {
		return fmt.Errorf("%s: the files of %s have no header to name their columns; list them all under columns, in file order", b.Pos, b.Name)
	}
	var errs []error
	for i := range b.row.NumFields() {
		v := b.row.Field(i)
		tag := reflect.StructTag(b.row.Tag(i)).Get("csv")
		if tag == "-" || v.Name() == "_" {
			continue
		}
		// Options that other CSV packages read are harmless; any other comma is part of the name.
		f := &field{variable: v, column: cmp.Or(strings.TrimSuffix(tag, ",omitempty"), v.Name())}
		if err := b.bindField(p, f); err != nil {
			errs = append(errs, errorAt(p, v, "%v", err))
		}
		b.fields = append(b.fields, f)
	}
	if slices.ContainsFunc(b.SplitBy, func(name string) bool { return b.FileColumn != "" && sameName(name, b.FileColumn) }) {
		return errors.Join(errs...) // That promise cannot be broken.
	}
	for _, name := range b.SplitBy {
		i := slices.IndexFunc(b.fields, func(f *field) bool { return f.column == name })
		if i < 0 {
			i = slices.IndexFunc(b.fields, func(f *field) bool { return sameName(f.column, name) })
		}
		if i < 0 {
			i, b.fields = len(b.fields), append(b.fields, b.bareColumn(name))
		}
		b.fields[i].key = true
	}
	return errors.Join(errs...)
}

func (b *binding) bindField(p *script.Program, f *field) error {
	name, ok := f.variable.Name(), false
	if f.valueType, ok = classify(f.variable.Type(), p.Sizes); !ok {
		return fmt.Errorf(`no column converts to %s, the type of %s; use a number, string, bool or time.Time, a pointer to one, or a type with an UnmarshalText method, or tag the field csv:"-"`,
			typeName(f.variable.Type()), name)
	}
	if !f.variable.Exported() && f.variable.Pkg() != p.Main.Types {
		return fmt.Errorf(`the script cannot set the field %s of another package; export it, or tag it csv:"-"`, name)
	}
	if b.FileColumn != "" && sameName(f.column, b.FileColumn) {
		if f.path = true; f.kind != kindString || f.pointer {
			return fmt.Errorf("%s takes the file's name, so it must be a string", name)
		}
		return nil
	}
	f.described = b.findColumn(f.column)
	if f.described == nil {
		if b.positional() {
			return fmt.Errorf(`field %s has no column in %s; tag it csv:"-" if it is to stay empty, or csv:"name" with the column's name: %s`,
				name, b.Name, suggest.Remedy(strings.ToLower(f.column), b.columnNames()))
		}
		return nil
	}
	if f.column == name || b.positional() {
		f.column = f.described.Name
	}
	if !f.fits(f.described) {
		return fmt.Errorf("field %s is of type %s, but column %s is of type %s (%s); change one of them",
			name, typeName(f.variable.Type()), f.described.Name, f.described.Type, f.described.Pos)
	}
	return nil
}

// bareColumn makes a field for a column that the row type lacks.
func (b *binding) bareColumn(name string) *field {
	f := &field{column: name, described: b.findColumn(name), valueType: valueType{kind: kindString, pointer: true}}
	if c := f.described; c != nil {
		switch f.column = c.Name; {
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
	if len(b.SplitBy) > 0 || b.FileColumn != "" {
		return fmt.Errorf("%s: %s is a matrix, whose rows have no fields for split_by or file_column to name; remove the key, or make the rows structs", b.Pos, b.Name)
	}
	for _, c := range b.Columns {
		f := &field{column: c.Name, described: c, valueType: valueType{kind: kindFloat, bits: 64}}
		f.used = f.fits(c)
		b.fields = append(b.fields, f)
	}
	return nil
}

// analyse finds the fields to convert, and whether that can be done in parallel.
func (b *binding) analyse(c *code) {
	if b.row == nil {
		return
	}
	b.usage = c.usageOf(b.element)
	if b.usage.exposed != "" {
		b.notes = append(b.notes, "every field is converted: "+b.usage.exposed)
	}
	for _, f := range b.fields {
		f.used = f.variable != nil && (b.usage.exposed != "" || b.usage.read[f.variable])
		if f.used && f.kind == kindText && !b.plain {
			if reason := c.shared(f.unmarshal); reason != "" {
				b.plain = true
				b.notes = append(b.notes, fmt.Sprintf("read on one thread: the UnmarshalText of field %s %s", f.variable.Name(), reason))
			}
		}
	}
}
