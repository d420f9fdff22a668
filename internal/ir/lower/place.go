package lower

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// declare starts a new variable's life with the given value.
func (l *lowerer) declare(object *types.Var, value ir.Value) {
	t := l.subst(object.Type())
	value = l.convert(value, t)
	op := ir.Copy
	if l.cells[object] {
		op, t = ir.New, types.NewPointer(t)
	}
	if l.vars[object] == nil {
		l.vars[object] = &ir.Var{Name: object.Name(), Typ: t, Object: object, Cell: l.cells[object]}
	}
	l.emit(&ir.Stmt{Op: op, Dst: []*ir.Var{l.vars[object]}, Args: []ir.Value{value}})
}

func (l *lowerer) variable(object *types.Var) *ir.Place {
	v := l.vars[object]
	if v == nil {
		v = l.Global(object)
	}
	if v.Cell {
		return deref(v)
	}
	return whole(v)
}

func whole(v ir.Value) *ir.Place { return &ir.Place{Kind: ir.Local, Root: v, Typ: v.Type()} }

func deref(pointer ir.Value) *ir.Place {
	return &ir.Place{Kind: ir.Deref, Root: pointer, Typ: ir.ElemOf(pointer.Type())}
}

func extend(p *ir.Place, step ir.Step, t types.Type) *ir.Place {
	q := *p
	q.Path, q.Typ = append(slices.Clone(p.Path), step), t
	return &q
}

func own(p *ir.Place) *ir.Place {
	q := *p
	q.Path = slices.Clone(p.Path)
	return &q
}

// place evaluates the operands of e. An expression that has no storage of its own gets a temporary.
func (l *lowerer) place(e ast.Expr) *ir.Place {
	if l.info.Types[e].Value != nil {
		return whole(l.expr(e))
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if object, ok := l.info.Uses[e].(*types.Var); ok {
			return l.variable(object)
		}
	case *ast.StarExpr:
		return deref(l.expr(e.X))
	case *ast.SelectorExpr:
		sel := l.info.Selections[e]
		if sel == nil {
			return l.place(e.Sel)
		}
		if sel.Kind() == types.FieldVal {
			p := l.place(e.X)
			for _, i := range sel.Index() {
				p = l.field(p, i, e)
			}
			return p
		}
	case *ast.IndexExpr:
		switch l.typeOf(e.X).Underlying().(type) {
		case *types.Slice:
			return &ir.Place{Kind: ir.Elem, Root: l.expr(e.X), Index: l.expr(e.Index), Typ: l.typeOf(e)}
		case *types.Array, *types.Pointer:
			p := l.through(l.place(e.X), e)
			return element(p, l.expr(e.Index))
		}
	}
	return whole(l.expr(e))
}

func element(array *ir.Place, index ir.Value) *ir.Place {
	t := array.Typ.Underlying().(*types.Array)
	return extend(array, ir.Step{Index: index, Len: t.Len()}, t.Elem())
}

// through follows the pointer that p holds, if it holds one.
func (l *lowerer) through(p *ir.Place, node ast.Node) *ir.Place {
	if ir.IsPointer(p.Typ) {
		return deref(l.load(p, node))
	}
	return p
}

func (l *lowerer) field(p *ir.Place, i int, node ast.Node) *ir.Place {
	p = l.through(p, node)
	f := p.Typ.Underlying().(*types.Struct).Field(i)
	return extend(p, ir.Step{Field: f, Number: i}, f.Type())
}

func (l *lowerer) load(p *ir.Place, node ast.Node) ir.Value {
	if p.Kind == ir.Local && len(p.Path) == 0 {
		return p.Root
	}
	return l.value(&ir.Stmt{Op: ir.Load, Place: own(p), Node: node}, p.Typ)
}

func (l *lowerer) store(p *ir.Place, value ir.Value) {
	value = l.convert(value, p.Typ)
	if p.Kind == ir.Local && len(p.Path) == 0 {
		l.emit(&ir.Stmt{Op: ir.Copy, Dst: []*ir.Var{p.Root.(*ir.Var)}, Args: []ir.Value{value}})
		return
	}
	l.emit(&ir.Stmt{Op: ir.Store, Place: own(p), Args: []ir.Value{value}})
}

func (l *lowerer) address(p *ir.Place, node ast.Node) ir.Value {
	t := types.NewPointer(p.Typ)
	if v, ok := p.Root.(*ir.Var); ok && v.Cell && len(p.Path) == 0 {
		return v
	}
	if p.Kind == ir.Local {
		return l.value(&ir.Stmt{Op: ir.Builtin, Name: ir.Unknown, Args: []ir.Value{p.Root}, Node: node}, t)
	}
	return l.value(&ir.Stmt{Op: ir.Addr, Place: own(p), Node: node}, t)
}

// A target is the left side of an assignment, with its operands evaluated. All fields are nil for the blank identifier.
type target struct {
	place    *ir.Place
	table    ir.Value
	key      ir.Value
	declares *types.Var
}

func (l *lowerer) target(e ast.Expr) target {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if e.Name == "_" {
			return target{}
		}
		if object, ok := l.info.Defs[e].(*types.Var); ok {
			return target{declares: object}
		}
	case *ast.IndexExpr:
		if m, ok := l.typeOf(e.X).Underlying().(*types.Map); ok {
			return target{table: l.expr(e.X), key: l.convert(l.expr(e.Index), m.Key())}
		}
	}
	return target{place: l.place(e)}
}

// freeze keeps the operands of t from seeing the other assignments of the same statement.
func (l *lowerer) freeze(t *target) {
	if p := t.place; p != nil {
		if p.Kind != ir.Local {
			p.Root, p.Index = l.snapshot(p.Root), l.snapshot(p.Index)
		}
		for i := range p.Path {
			p.Path[i].Index = l.snapshot(p.Path[i].Index)
		}
	}
	t.table, t.key = l.snapshot(t.table), l.snapshot(t.key)
}

func (l *lowerer) snapshot(value ir.Value) ir.Value {
	if v, ok := value.(*ir.Var); ok && v.Object != nil && !v.Cell {
		return l.value(&ir.Stmt{Op: ir.Copy, Args: []ir.Value{v}}, v.Typ)
	}
	return value
}

func (l *lowerer) get(t target, node ast.Node) ir.Value {
	if t.table != nil {
		return l.value(&ir.Stmt{Op: ir.Lookup, Args: []ir.Value{t.table, t.key}, Node: node}, ir.ElemOf(t.table.Type()))
	}
	return l.load(t.place, node)
}

func (l *lowerer) set(t target, value ir.Value) {
	switch {
	case t.declares != nil:
		l.declare(t.declares, value)
	case t.table != nil:
		l.emit(&ir.Stmt{Op: ir.Update, Args: []ir.Value{t.table, t.key, l.convert(value, ir.ElemOf(t.table.Type()))}})
	case t.place != nil:
		l.store(t.place, value)
	}
}
