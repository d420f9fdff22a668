package analysis

import (
	"go/types"
	"slices"
)

// PartsOf returns the types that a value of type t is directly made of, or refers to.
func PartsOf(t types.Type) (parts []types.Type) {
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

// passedBy returns the types that a function of type t takes and gives, or nil if t is no function.
func passedBy(t types.Type) (passed []types.Type) {
	if signature, ok := t.Underlying().(*types.Signature); ok {
		for _, v := range slices.AppendSeq(slices.Collect(signature.Params().Variables()), signature.Results().Variables()) {
			passed = append(passed, v.Type())
		}
	}
	return passed
}

// leadsTo reports whether a value of type t is, holds or refers to one that satisfies is. A function leads to what it takes and gives.
func leadsTo(t types.Type, is func(types.Type) bool) bool {
	seen := map[types.Type]bool{}
	var leads func(t types.Type) bool
	leads = func(t types.Type) bool {
		if is(t) || seen[t] {
			return is(t)
		}
		seen[t] = true
		return slices.ContainsFunc(PartsOf(t), leads) || slices.ContainsFunc(passedBy(t), leads)
	}
	return leads(t)
}
