package distribute

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// partsOf returns the types that a value of type t is directly made of, or refers to.
func partsOf(t types.Type) (parts []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for f := range t.Fields() {
			parts = append(parts, f.Type())
		}
	case *types.Map:
		parts = append(parts, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	}
	return parts
}

func isNamed(t types.Type, name string) bool {
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && runtimeName(named.Obj()) == name
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// holdsAddress reports whether == on t may compare addresses. Errors are let
// through: none is ever copied, so those that a rank compares are its own.
func holdsAddress(t types.Type) bool {
	if _, generic := types.Unalias(t).(*types.TypeParam); generic || isError(t) {
		return false // An instance is checked where it is made.
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return slices.ContainsFunc(partsOf(t), holdsAddress)
	case *types.Pointer, *types.Interface, *types.Chan:
		return true
	}
	return false
}

// isSimple reports whether t holds only numbers and strings, and if allowed times.
func isSimple(t types.Type, times bool) bool {
	if t.String() == "time.Time" {
		return times
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return !slices.ContainsFunc(partsOf(t), func(part types.Type) bool { return !isSimple(part, times) })
	case *types.Basic:
		return u.Kind() != types.UnsafePointer
	}
	return false
}

// isRow reports whether t holds only numbers, strings, times and pointers to one of those. Whether
// the script could tell those from copies is in the rows' codec, which the runtime asks.
func isRow(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return isSimple(u.Elem(), true)
	case *types.Struct, *types.Array:
		return isSimple(t, true) || !slices.ContainsFunc(partsOf(t), func(part types.Type) bool { return !isRow(part) })
	}
	return isSimple(t, true)
}

// spell names a type in a message.
func (r *reach) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == r.home.Types {
			return ""
		}
		return p.Name()
	})
}

// copies refuses unless values of type t can be copied to another rank.
func (r *reach) copies(what string, t types.Type, pos token.Pos) {
	if part := r.uncopyable(t, map[types.Type]bool{}); part != nil {
		r.refuse(pos, "%s, and a value of type %s cannot be copied to another rank", what, r.spell(part))
	}
}

// uncopyable returns a part of t that cannot be copied, or nil.
func (r *reach) uncopyable(t types.Type, seen map[types.Type]bool) types.Type {
	if t = types.Unalias(t); seen[t] || isError(t) { // The runtime refuses any but nil and the sentinels.
		return nil
	}
	seen[t] = true
	parts := partsOf(t)
	if named, ok := t.(*types.Named); ok && r.packages[named.Obj().Pkg()] == nil && named.Obj().Pkg() != nil {
		// Only a library knows whether its values depend on their addresses.
		switch name, path := runtimeName(named.Obj()), named.Obj().Pkg().Path(); {
		case name == "chunk.List" || name == "chunk.Groups":
			parts = slices.Collect(named.TypeArgs().Types())
		case name == "kernel.Matrix", name == "number.Sums", strings.HasPrefix(name, "chunk.") && isSimple(t, false):
			return nil
		case slices.Contains([]string{"time.Time", "time.Location", "regexp.Regexp", "math/big.Int", "math/big.Rat", "math/big.Float"}, t.String()):
			return nil
		case name != "" || strings.HasPrefix(path, "sync") || !isSimple(t, false):
			return t
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Signature, *types.Chan, *types.Interface:
		return t
	case *types.Basic:
		if u.Kind() == types.UnsafePointer {
			return t
		}
	}
	for _, part := range parts {
		if found := r.uncopyable(part, seen); found != nil {
			return found
		}
	}
	return nil
}

// nameable reports whether t can be written at the top level of the home package.
func (r *reach) nameable(t types.Type) bool {
	parts := partsOf(t)
	switch t := t.(type) {
	case *types.TypeParam:
		return false
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		o := t.Obj()
		if o.Pkg() != nil && (o.Parent() != o.Pkg().Scope() || !o.Exported() && o.Pkg() != r.home.Types) {
			return false
		}
		parts = slices.Collect(t.TypeArgs().Types())
	}
	return !slices.ContainsFunc(parts, func(part types.Type) bool { return !r.nameable(part) })
}

// write spells a nameable type for the file that holds pos.
func (r *reach) write(t types.Type, pos token.Pos) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == r.home.Types {
			return ""
		}
		return r.Import(pos, p.Path())
	})
}
