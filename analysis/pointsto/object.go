// Package pointsto takes a lowered program, and gives what each reference in it may point to and, from that, what each
// statement may read and write.
//
// The analysis is inclusion-based and field-sensitive, and every call site gets its own copy of its callee, a Frame.
// All elements of an array, slice or map count as one. Strings are values, unless Config.Strings says otherwise.
//
// Only functions that have source in the program are followed. A call of any other is modelled by its description
// (library.go) or, if it has none, by the worst that it could do with what it is given (opaque.go).
package pointsto

import (
	"go/token"
	"go/types"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Kind says which references can point to an object.
type Kind int

const (
	Storage  Kind = iota // a variable or array, for pointers and slices
	Table                // a map or channel
	Box                  // the value in an interface
	Function             // a function, with what it captured
	Wild                 // memory inside a library, of any type
)

// An Object stands for all the memory that one statement allocates in one frame.
type Object struct {
	Kind     Kind
	Site     Site       // zero for a package-level variable, and for memory that a library had all along
	Variable *types.Var // the variable that it is, or the library's variable that holds it
	External bool       // changing it acts outside the program
	Library  string     // the package whose variable or hidden state it is, or is reached from

	content   types.Type // nil if wild
	reference types.Type // of a Table or Function; for a Box, the interface that it was made for
	callee    callee
	wear      *Object // what any use of it changes, though no reference leads there
	locs      map[string]*Loc

	// These are for wild objects.
	holder    *holder // the opaque call whose memory it stands for
	hidesCode bool    // it may hold values whose methods, or functions whose bodies, no description covers
	isError   bool
	isText    bool   // the bytes of a string of the current row, to which only a string can point
	sealed    bool   // opaque code cannot make it lead anywhere else
	param     *Param // in the analysis of one function
}

// A Loc is an object or one of its fields.
type Loc struct {
	Object *Object
	Type   types.Type // nil in a wild object
	path   string     // one rune for each field selected
}

// A Site is a statement in one frame.
type Site struct {
	Frame *Frame
	Stmt  *ir.Stmt
}

// IsText reports whether o is the bytes of a string that is a view of the current row.
func (o *Object) IsText() bool { return o.isText }

// IsFile reports whether o is a file that the script has opened, or a standard stream.
func (o *Object) IsFile() bool {
	return o.sealed && (o.Variable == nil || !ir.IsSlice(o.Variable.Type()) && library.Settable(o.Library))
}

// Whole returns the location of all of o.
func (o *Object) Whole() *Loc { return o.loc("", o.content) }

func (o *Object) loc(path string, t types.Type) *Loc {
	if o.Kind == Wild {
		path, t = "", nil
	}
	if o.locs == nil {
		o.locs = map[string]*Loc{}
	}
	if o.locs[path] == nil {
		o.locs[path] = &Loc{o, t, path}
	}
	return o.locs[path]
}

func (l *Loc) sub(path string, t types.Type) *Loc { return l.Object.loc(l.path+path, t) }

func (l *Loc) overlaps(m *Loc) bool {
	return l.Object == m.Object && (strings.HasPrefix(l.path, m.path) || strings.HasPrefix(m.path, l.path))
}

func fieldPath(number int) string { return string(rune('a' + number)) }

var keyPath, valuePath = fieldPath(0), fieldPath(1)

func placePath(p *ir.Place) string {
	path := ""
	for _, step := range p.Path {
		if step.Field != nil {
			path += fieldPath(step.Number)
		}
	}
	return path
}

// record returns a struct with fields of the given types.
func record(fields ...types.Type) types.Type {
	vars := make([]*types.Var, len(fields))
	for i, t := range fields {
		vars[i] = types.NewField(token.NoPos, nil, "_", t, false)
	}
	return types.NewStruct(vars, nil)
}

// A leaf is a reference within a value.
type leaf struct {
	path string
	typ  types.Type // nil in a wild object
}

func (a *Analysis) leaves(t types.Type) []leaf {
	if t == nil {
		return []leaf{{}}
	}
	found, ok := a.leafCache[t]
	if ok {
		return found
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		found = a.leaves(u.Elem())
	case *types.Struct:
		for i := 0; i < u.NumFields() && !library.Time.IsType(t) && !library.Poll.IsType(t); i++ { // No script changes what these hold.
			for _, l := range a.leaves(u.Field(i).Type()) {
				found = append(found, leaf{fieldPath(i) + l.path, l.typ})
			}
		}
	default:
		if ir.IsReference(t) || a.Strings && ir.IsString(t) {
			found = []leaf{{"", t}}
		}
	}
	a.leafCache[t] = found
	return found
}

// HoldsReference reports whether a value of type t can lead to memory that may change.
func (a *Analysis) HoldsReference(t types.Type) bool { return len(a.leaves(t)) > 0 }

// accepts reports whether a reference of type t, nil for any, can point to l.
func (a *Analysis) accepts(t types.Type, l *Loc) bool {
	o := l.Object
	if t == nil {
		return true
	} else if o.isText {
		return ir.IsString(t)
	} else if o.Kind == Wild {
		if o.IsError() {
			return types.IsInterface(t) || ir.IsString(t)
		}
		// What a library had all along is of no type of the script's, and a file is no slice.
		return (o.Library == "" && !o.sealed || !a.declaresAll(t)) && !(o.IsFile() && ir.IsSlice(t))
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		return o.Kind == Box && types.Implements(o.content, u)
	case *types.Signature:
		return o.Kind == Function && types.Identical(o.reference.Underlying(), u)
	case *types.Map, *types.Chan:
		return o.Kind == Table && types.Identical(ir.ElemOf(o.reference), ir.ElemOf(t))
	case *types.Basic:
		return u.Kind() == types.UnsafePointer // Only a wild object stands for the bytes of a string.
	case *types.Pointer, *types.Slice:
		return o.Kind == Storage && types.IdenticalIgnoreTags(innermost(l.Type), innermost(ir.ElemOf(t)))
	}
	return true
}

func innermost(t types.Type) types.Type {
	if array, ok := t.Underlying().(*types.Array); ok {
		return innermost(array.Elem())
	}
	return t.Underlying()
}

// mayLeadToCode reports whether a value of type t can lead to an interface or a function.
func mayLeadToCode(t types.Type) bool {
	seen := map[types.Type]bool{}
	var leads func(t types.Type) bool
	leads = func(t types.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		switch u := t.Underlying().(type) {
		case *types.Basic:
			return u.Kind() == types.UnsafePointer
		case *types.Struct:
			for f := range u.Fields() {
				if leads(f.Type()) {
					return true
				}
			}
			return false
		case *types.Map:
			return leads(u.Key()) || leads(u.Elem())
		}
		return ir.ElemOf(t) == nil || leads(ir.ElemOf(t))
	}
	return t == nil || leads(t)
}

var errorType = types.Universe.Lookup("error").Type()
