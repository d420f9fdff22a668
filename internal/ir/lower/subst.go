package lower

import "go/types"

// Substitute replaces the type parameters in t by their arguments.
func (p *Program) Substitute(t types.Type, args map[*types.TypeParam]types.Type) types.Type {
	return (&lowerer{Program: p, typeArgs: args, localTypes: map[*types.Named]*types.Named{}}).subst(t)
}

// subst replaces the function's type parameters in t by their arguments. It must be given a type as the function's
// text has it: in one that has been substituted, it would take a caller's local type for its own.
func (l *lowerer) subst(t types.Type) types.Type {
	if len(l.typeArgs) == 0 {
		return t
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if arg := l.typeArgs[t]; arg != nil {
			return arg
		}
	case *types.Pointer:
		return types.NewPointer(l.subst(t.Elem()))
	case *types.Slice:
		return types.NewSlice(l.subst(t.Elem()))
	case *types.Array:
		return types.NewArray(l.subst(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(l.subst(t.Key()), l.subst(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), l.subst(t.Elem()))
	case *types.Tuple:
		return l.substTuple(t)
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, l.substTuple(t.Params()), l.substTuple(t.Results()), t.Variadic())
	case *types.Struct:
		var fields []*types.Var
		var tags []string
		for i := range t.NumFields() {
			f := t.Field(i)
			fields = append(fields, types.NewField(f.Pos(), f.Pkg(), f.Name(), l.subst(f.Type()), f.Embedded()))
			tags = append(tags, t.Tag(i))
		}
		return types.NewStruct(fields, tags)
	case *types.Interface:
		if !t.Empty() {
			return l.substInterface(t)
		}
	case *types.Named:
		return l.substNamed(t)
	}
	return t
}

func (l *lowerer) substInterface(t *types.Interface) types.Type {
	var methods []*types.Func
	var embedded []types.Type
	for m := range t.ExplicitMethods() {
		methods = append(methods, types.NewFunc(m.Pos(), m.Pkg(), m.Name(), l.subst(m.Type()).(*types.Signature)))
	}
	for e := range t.EmbeddedTypes() {
		embedded = append(embedded, l.subst(e))
	}
	// An embedded local type may have no underlying type yet, so the method set is left to be found on first use.
	return types.NewInterfaceType(methods, embedded)
}

func (l *lowerer) substNamed(t *types.Named) types.Type {
	named := t
	if t.TypeArgs().Len() > 0 {
		instance, _ := types.Instantiate(l.context, t.Origin(), l.substAll(t.TypeArgs()), false)
		named = instance.(*types.Named)
	}
	name := t.Obj()
	if name.Pkg() == nil || name.Parent() == name.Pkg().Scope() {
		return named
	}
	// A type that a generic function declares, generic or not, is another type in each instance of the function.
	if l.localTypes[named] == nil {
		local := types.NewNamed(types.NewTypeName(name.Pos(), name.Pkg(), name.Name(), nil), nil, nil)
		l.localTypes[named] = local
		local.SetUnderlying(l.subst(t.Underlying()))
	}
	return l.localTypes[named]
}

func (l *lowerer) substAll(list *types.TypeList) []types.Type {
	var out []types.Type
	for t := range list.Types() {
		out = append(out, l.subst(t))
	}
	return out
}

func (l *lowerer) substTuple(t *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range t.Variables() {
		vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), v.Name(), l.subst(v.Type())))
	}
	return types.NewTuple(vars...)
}
