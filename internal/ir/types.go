package ir

import (
	"go/types"
	"slices"
)

// Is reports whether t is a basic type with one of the given properties.
func Is(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

// IsMap reports whether t is a map type.
func IsMap(t types.Type) bool {
	_, ok := t.Underlying().(*types.Map)
	return ok
}

// IsSlice reports whether t is a slice type.
func IsSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

// IsFunc reports whether t is a function type.
func IsFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

// IsChan reports whether t is a channel type.
func IsChan(t types.Type) bool {
	_, ok := t.Underlying().(*types.Chan)
	return ok
}

// IsPointer reports whether t is a pointer type.
func IsPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// IsWide reports whether t is a signed integer no narrower than int.
func IsWide(t types.Type) bool {
	return types.Identical(t.Underlying(), types.Typ[types.Int]) || types.Identical(t.Underlying(), types.Typ[types.Int64])
}

// IsError reports whether t is the type error.
func IsError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// ElemOf returns what a pointer, slice, array, map or channel holds, or nil for any other type.
func ElemOf(t types.Type) types.Type {
	if u, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return u.Elem()
	}
	return nil
}

// NamedOf returns the named type that t is or points to, or nil.
func NamedOf(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	n, _ := types.Unalias(t).(*types.Named)
	return n
}

// Holds reports whether a value of type t is, or has as a field or array element, a value that satisfies is.
func Holds(t types.Type, is func(types.Type) bool) bool {
	if is(t) {
		return true
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		return Holds(u.Elem(), is)
	case *types.Struct:
		for f := range u.Fields() {
			if Holds(f.Type(), is) {
				return true
			}
		}
	}
	return false
}

// IsReference reports whether values of type t lead to memory that they do not hold themselves, strings aside.
func IsReference(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Struct, *types.Array:
		return false
	}
	return true
}

// IsString reports whether t is a string type.
func IsString(t types.Type) bool { return Is(t, types.IsString) }

// IsFloat reports whether t is a floating-point or complex type.
func IsFloat(t types.Type) bool { return Is(t, types.IsFloat|types.IsComplex) }

// Embeds reports whether t is or points to a named struct with an embedded field.
func Embeds(t types.Type) bool {
	fields, ok := NamedOf(t).Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded)
}
