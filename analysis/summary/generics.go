package summary

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// standIns returns type arguments with which one instance of a generic function does all that any can.
//
// A parameter that may be any type becomes its constraint, as an interface: its values may then lead to anything, and
// its methods are calls that the caller must account for. One that may only be numbers or strings becomes the member
// with the most to go wrong. One that has a single underlying type, such as ~[]E, becomes that.
func (j *job) standIns(params []*types.TypeParam) ([]types.Type, bool) {
	chosen := map[*types.TypeParam]types.Type{}
	for _, param := range params {
		constraint := param.Constraint().Underlying().(*types.Interface)
		terms := termsOf(constraint)
		switch {
		case len(terms) == 0:
			chosen[param] = types.NewInterfaceType(slices.Collect(constraint.Methods()), nil).Complete()
		case constraint.NumMethods() > 0:
			return nil, false
		case len(terms) == 1:
			chosen[param] = terms[0]
		case len(terms) == 2 && slices.ContainsFunc(terms, ir.IsString) && slices.ContainsFunc(terms, ir.IsSlice):
			chosen[param], j.mixed = types.Typ[types.String], true
		case slices.ContainsFunc(terms, func(t types.Type) bool { return !ir.Is(t, types.IsNumeric|types.IsString) }):
			return nil, false
		default:
			chosen[param] = slices.MaxFunc(terms, func(t, u types.Type) int { return risk(t) - risk(u) })
		}
	}
	args := make([]types.Type, len(params))
	for i, param := range params {
		args[i] = chosen[param]
		for range params { // A core type may name the other parameters, to this depth at most.
			args[i] = j.Substitute(args[i], chosen)
		}
	}
	return args, true
}

// termsOf returns the types that a constraint lists, or nil if it lists none.
func termsOf(t types.Type) []types.Type {
	var terms []types.Type
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			terms = append(terms, termsOf(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			terms = append(terms, termsOf(term.Type())...)
		}
	default:
		terms = []types.Type{t}
	}
	return terms
}

// risk orders the basic types. A string can share memory, and a float can be fused or keep a loop from ending.
// What only an integer can do, panic on division, is allowed for in any generic function.
func risk(t types.Type) int {
	switch {
	case ir.IsString(t):
		return 3
	case ir.IsFloat(t):
		return 2
	case t.Underlying() == types.Typ[types.Int]:
		return 1
	}
	return 0
}
