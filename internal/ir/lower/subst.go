package lower

import "go/types"

// Substitute replaces the type parameters in t by their arguments.
func (p *Program) Substitute(t types.Type, args map[*types.TypeParam]types.Type) types.Type {
	return (&lowerer{Program: p, typeArgs: args, localTypes: map[*types.Named]*types.Named{}}).subst(t)
}

// subst replaces the function's type parameters in t by their arguments.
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
	case *types.Named:
		return l.substNamed(t)
	}
	return t
}

func (l *lowerer) substNamed(t *types.Named) types.Type {
	if t.TypeArgs().Len() > 0 {
		instance, _ := types.Instantiate(l.context, t.Origin(), l.substAll(t.TypeArgs()), false)
		return instance
	}
	name := t.Obj()
	if name.Pkg() == nil || name.Parent() == name.Pkg().Scope() {
		return t
	}
	// A type that a generic function declares is another type in each instance.
	if l.localTypes[t] == nil {
		local := types.NewNamed(types.NewTypeName(name.Pos(), name.Pkg(), name.Name(), nil), nil, nil)
		l.localTypes[t] = local
		local.SetUnderlying(l.subst(t.Underlying()))
	}
	return l.localTypes[t]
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
