package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/makeparallel/makeparallel/runtime/table/internal/cell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
)

// A Field says how to convert one column.
type Field struct {
	Name string // in the script
	// Column is the name that a tag or the description gives. If it is empty,
	// the column is found by Name, which allows it more punctuation.
	Column    string
	Partition bool // the value is in a folder's name, whatever the files hold

	Kind    Kind
	Bits    int     // of a number; zero for int and uint
	Pointer bool    // a missing value is allowed, whatever the kind
	Items   []Field // a list's element; a map's key and value; a struct's members
	Key     bool    // no combination of the keys' values is in two files

	// These also hold for all the Items.
	Layout, Zone       string   // of a time
	Missing            []string // besides the source's
	Decimal, Thousands string   // if either is set, both override the source's
}

// A Kind tells which method of [Block] converts a field.
type Kind uint8

// The kinds.
const (
	Int Kind = iota
	Uint
	Float
	Complex
	String
	Bool
	Time
	Text // for an [encoding.TextUnmarshaler]
	Bytes
	List
	Map
	Struct
)

func (f *Field) wanted() names.Name {
	return names.Name{Text: cmp.Or(f.Column, f.Name), Literal: f.Column != ""}
}

func nameSet(lists ...[]Field) *names.Set {
	var wanted []names.Name
	for _, f := range slices.Concat(lists...) {
		wanted = append(wanted, f.wanted())
	}
	return names.NewSet(wanted)
}

// Assign returns the place of each field's column among some names, or -1. It
// is how a source's fields would take the columns of a single file.
func Assign(fields []Field, columns []string) []int { return nameSet(fields).Assign(columns, false) }

// Fold returns a name without its case, spaces and punctuation. A field can only
// take a column whose name folds as its own does.
func Fold(name string) string { return names.Fold(name) }

// canBeMissing reports whether the field's type has a value that stands for none.
func (f *Field) canBeMissing() bool {
	switch f.Kind {
	case Float, Complex, String, Bytes, List, Map:
		return true
	}
	return f.Pointer
}

func (f *Field) typeName() string {
	name := [...]string{
		Int: "int", Uint: "uint", Float: "float", Complex: "complex", String: "string", Bool: "bool", Time: "time.Time",
		Text: "text", Bytes: "[]byte", List: "list", Map: "map", Struct: "object",
	}[f.Kind]
	if f.Bits != 0 {
		name += strconv.Itoa(f.Bits)
	}
	return name
}

// nullable names the types that could take the field's missing values.
func (f *Field) nullable() string {
	switch f.Kind {
	case Int, Uint:
		return "a float64 or *" + f.typeName()
	case Text, Struct:
		return "a pointer"
	}
	return "a *" + f.typeName()
}

// A conversion is a field, with all that it inherits worked out.
type conversion struct {
	*Field
	id      int    // its place among the recipe's conversions
	title   string // what the script calls the value
	words   []string
	numbers cell.Numbers
	clock   *cell.Clock // nil unless it is a time
	items   []*conversion
	members *names.Set // of a struct
}

// prepare adds the conversion of a field that belongs to the column top.
func (r *recipe) prepare(f, top *Field, title string, words []string, numbers cell.Numbers) (c *conversion, err error) {
	c = &conversion{Field: f, id: len(r.conversions), title: title, words: words, numbers: numbers}
	r.conversions = append(r.conversions, c)
	switch f.Kind {
	case Time:
		if c.clock, err = cell.NewClock(top.Layout, top.Zone); err != nil {
			return nil, fmt.Errorf("%s: column %s: %w", r.variable, top.wanted().Text, err)
		}
	case Struct:
		c.members = nameSet(f.Items)
	}
	for i := range f.Items {
		title, words := "the elements of "+title, words
		if f.Kind == Struct {
			title = f.Items[i].Name
		} else if f.Kind == Map && i == 0 {
			title, words = "the keys of "+c.title, nil
		}
		item, err := r.prepare(&f.Items[i], top, title, words, numbers)
		if err != nil {
			return nil, err
		}
		c.items = append(c.items, item)
	}
	return c, nil
}
