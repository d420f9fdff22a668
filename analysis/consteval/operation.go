package consteval

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

func (a *activation) get(operand ir.Value) value {
	switch v := operand.(type) {
	case *ir.Const:
		if v.Val == nil {
			return zero(v.Typ)
		}
		return a.fit(v.Val, v.Typ)
	case *ir.FuncRef:
		return function{fn: a.Func(v)}
	case *ir.Var:
		if o := a.globals[v]; o != nil {
			return pointer{object: o}
		}
		return a.registers[v]
	}
	return nil
}

func (a *activation) all(operands []ir.Value) []value {
	values := make([]value, len(operands))
	for i, v := range operands {
		values[i] = a.get(v)
	}
	return values
}

// set gives the registers the values. Those left over become unknown.
func (a *activation) set(registers []*ir.Var, values []value) {
	for i, v := range registers {
		if delete(a.registers, v); i < len(values) {
			a.registers[v] = values[i]
		}
	}
}

// execute runs a statement that has none nested in it, or reports false having changed nothing.
func (a *activation) execute(s *ir.Stmt) bool {
	if s.Mode != ir.Now {
		return false
	}
	var results []value
	switch {
	case s.Op == ir.Store:
		return a.assign(s.Place, a.get(s.Args[0]))
	case s.Op == ir.Update || s.IsBuiltin("delete"):
		return a.update(a.all(s.Args))
	case s.Op == ir.Call && library.Of(s) == nil:
		return a.call(s)
	case s.Op == ir.New:
		results = []value{pointer{object: a.allocate(a.frame, s.Dst[0], ir.ElemOf(s.Dst[0].Typ), a.get(s.Args[0]))}}
	case s.Op == ir.Literal:
		results = []value{a.literal(s)}
	case s.IsBuiltin("make"):
		results = []value{a.make(s)}
	case s.IsBuiltin("append"):
		results = a.append(s)
	default:
		results = a.compute(s)
	}
	if results != nil {
		a.set(s.Dst, results)
	}
	return results != nil
}

// compute returns the results of a statement that writes no memory, or nil.
func (a *activation) compute(s *ir.Stmt) []value {
	args := a.all(s.Args)
	var result value
	switch s.Op {
	case ir.Copy:
		result = args[0]
	case ir.Unary:
		if x, ok := args[0].(scalar); ok {
			result = a.fit(constant.UnaryOp(s.Tok, x.Value, 0), s.Dst[0].Typ)
		}
	case ir.Binary:
		result = a.binary(s.Tok, args[0], args[1], s.Dst[0].Typ)
	case ir.Convert:
		result = a.convert(args[0], s.Args[0].Type(), s.Dst[0].Typ)
	case ir.Load:
		if s.Place.Kind == ir.Local {
			result = part(a.get(s.Place.Root), a.indices(s.Place))
		} else if p, ok := a.address(s.Place); ok {
			result = part(a.read(p.object), p.path)
		}
	case ir.Addr:
		if p, ok := a.address(s.Place); ok {
			result = p
		}
	case ir.Index:
		text, _ := stringOf(args[0])
		if i, ok := intOf(args[1]); ok && i >= 0 && i < len(text) {
			result = integer(int(text[i]))
		}
	case ir.Slice:
		result = a.reslice(s, args)
	case ir.Lookup:
		return a.lookup(args[0], args[1], s.Dst[0].Typ)
	case ir.Closure:
		result = function{s.Func, args}
	case ir.Builtin:
		return a.builtin(s, args)
	case ir.Call:
		return a.evaluate(s, args)
	default:
		return nil
	}
	return []value{result}
}

func (a *activation) convert(v value, from, to types.Type) value {
	x, isScalar := v.(scalar)
	switch {
	case types.Identical(from.Underlying(), to.Underlying()) || types.IsInterface(from):
		return v
	case types.IsInterface(to):
		return box{from, v}
	case isScalar && ir.Is(from, types.IsInteger):
		return a.fit(x.Value, to)
	}
	return nil
}

// indices returns the path of a place, with -1 for an unknown index.
func (a *activation) indices(place *ir.Place) []int {
	var path []int
	for _, step := range place.Path {
		i, ok := step.Number, true
		if step.Field == nil {
			i, ok = intOf(a.get(step.Index))
		}
		if !ok {
			i = -1
		}
		path = append(path, i)
	}
	return path
}

func (a *activation) address(place *ir.Place) (pointer, bool) {
	switch root := a.get(place.Root).(type) {
	case pointer:
		return pointer{root.object, slices.Concat(root.path, a.indices(place))}, true
	case slice:
		i, ok := intOf(a.get(place.Index))
		return pointer{root.object, append([]int{root.offset + i}, a.indices(place)...)}, ok && i >= 0 && i < root.length
	}
	return pointer{}, false
}

func (a *activation) assign(place *ir.Place, v value) bool {
	if place.Kind == ir.Local {
		root := place.Root.(*ir.Var)
		a.registers[root] = with(a.registers[root], a.indices(place), v)
		return true
	}
	p, ok := a.address(place)
	if ok {
		a.store(p, v)
	}
	return ok
}

func (a *activation) entriesOf(m value) (entries, bool) {
	if t, ok := m.(table); ok {
		held, ok := a.read(t.object).(entries)
		return held, ok
	}
	_, isNil := m.(null)
	return nil, isNil
}

func (a *activation) lookup(m, key value, t types.Type) []value {
	held, ok := a.entriesOf(m)
	k, isScalar := key.(scalar)
	if !ok || !isScalar {
		return nil
	}
	v, found := held[k.ExactString()]
	if !found {
		v = zero(t)
	}
	return []value{v, truth(found)}
}

// update sets an entry, given a map, a key and a value, or deletes it, given no value.
func (a *activation) update(args []value) bool {
	held, _ := a.entriesOf(args[0])
	key, ok := args[1].(scalar)
	if held == nil || !ok {
		return false
	}
	held = maps.Clone(held)
	if delete(held, key.ExactString()); len(args) > 2 {
		held[key.ExactString()] = args[2]
	}
	a.write(args[0].(table).object, held)
	return true
}

func (a *activation) literal(s *ir.Stmt) value {
	t, args := s.Dst[0].Typ, a.all(s.Args)
	if ir.IsMap(t) {
		held := entries{}
		for pair := range slices.Chunk(args, 2) {
			key, ok := pair[0].(scalar)
			if !ok {
				return nil
			}
			held[key.ExactString()] = pair[1]
		}
		return table{a.allocate(a.frame, s.Dst[0], t, held)}
	}
	if ir.IsSlice(t) {
		t = types.NewArray(ir.ElemOf(t), int64(slices.Max(append([]int{-1}, s.Keys...))+1))
	}
	parts, ok := zero(t).(aggregate)
	if !ok {
		return nil
	}
	for i, key := range s.Keys {
		parts[key] = args[i]
	}
	if ir.IsSlice(s.Dst[0].Typ) {
		return a.array(a.frame, s.Dst[0], parts)
	}
	return parts
}

func (a *activation) make(s *ir.Stmt) value {
	if t := s.Dst[0].Typ; ir.IsMap(t) {
		return table{a.allocate(a.frame, s.Dst[0], t, entries{})}
	} else if !ir.IsSlice(t) {
		return nil
	}
	length, ok1 := intOf(a.get(s.Args[0]))
	room, ok2 := intOf(a.get(s.Args[len(s.Args)-1]))
	if !ok1 || !ok2 || length < 0 || length > room || room > maxLength {
		return nil
	}
	return slice{a.array(a.frame, s.Dst[0], zeros(ir.ElemOf(s.Dst[0].Typ), room)).object, 0, length}
}

// elements returns the whole array of a slice, and the slice's place in it.
func (a *activation) elements(v value) (whole aggregate, s slice, ok bool) {
	if s, ok = v.(slice); ok {
		whole, ok = a.read(s.object).(aggregate)
		return whole, s, ok
	}
	_, ok = v.(null)
	return nil, s, ok
}

func (a *activation) append(s *ir.Stmt) []value {
	whole, old, ok := a.elements(a.get(s.Args[0]))
	added := a.all(s.Args[1:])
	if s.Spread {
		source, from, known := a.elements(added[0])
		if ok = ok && known; ok {
			added = source[from.offset:][:from.length]
		}
	}
	end := old.offset + old.length
	switch {
	case !ok || end+len(added) > maxLength:
		return nil
	case len(added) == 0:
		return []value{a.get(s.Args[0])}
	case end+len(added) <= len(whole):
		for i, v := range added {
			a.store(pointer{old.object, []int{end + i}}, v)
		}
		return []value{slice{old.object, old.offset, old.length + len(added)}}
	}
	grown := a.array(a.frame, s.Dst[0], slices.Concat(whole[:end], added))
	if grown.kin = new([]*object); old.object != nil && old.kin != nil {
		grown.kin = old.kin
	}
	*grown.kin = append(*grown.kin, grown.object)
	for i := range added {
		a.doubt(pointer{grown.object, []int{end + i}})
	}
	return []value{slice{grown.object, old.offset, old.length + len(added)}}
}

// reslice does not follow a bound on capacity, nor a slice of an array variable.
func (a *activation) reslice(s *ir.Stmt, args []value) value {
	text, isText := stringOf(args[0])
	whole, old, isSlice := a.elements(args[0])
	bounds, room := [2]int{0, max(len(text), old.length)}, max(len(text), len(whole)-old.offset)
	for i := range bounds {
		if n, ok := intOf(args[i+1]); ok {
			bounds[i] = n
		} else if s.Args[i+1] != nil {
			return nil
		}
	}
	switch low, high := bounds[0], bounds[1]; {
	case s.Args[3] != nil || low < 0 || low > high || high > room:
	case isText:
		return scalar{constant.MakeString(text[low:high])}
	case isSlice && old.object != nil:
		return slice{old.object, old.offset + low, high - low}
	}
	return nil
}

func (a *activation) builtin(s *ir.Stmt, args []value) []value {
	switch s.Name {
	case "len":
		if text, ok := stringOf(args[0]); ok {
			return []value{integer(len(text))}
		} else if list, ok := args[0].(slice); ok {
			return []value{integer(list.length)}
		} else if held, ok := a.entriesOf(args[0]); ok && !ir.IsPointer(s.Args[0].Type()) {
			return []value{integer(len(held))}
		}
	case "min", "max":
		best := args[0]
		for _, v := range args[1:] {
			less, ok := a.binary(token.LSS, v, best, nil).(scalar)
			if !ok {
				return nil
			} else if constant.BoolVal(less.Value) == (s.Name == "min") {
				best = v
			}
		}
		return []value{best}
	}
	return nil
}

// evaluate returns the results of a pure library function, or nil.
func (a *activation) evaluate(s *ir.Stmt, args []value) []value {
	ref, named := s.Callee.(*ir.FuncRef)
	if !named || s.Spread {
		return nil
	}
	data := make([]library.Datum, len(args))
	for i, v := range args {
		if b, ok := v.(box); ok && b.typ == b.typ.Underlying() && ref.Typ.Variadic() {
			v = b.content
		}
		if x, ok := v.(scalar); ok {
			data[i].Scalar = x.Value
			continue
		}
		whole, list, ok := a.elements(v)
		if !ok || !ir.IsSlice(s.Args[i].Type()) {
			return nil
		}
		for _, element := range whole[list.offset:][:list.length] {
			x, ok := element.(scalar)
			if !ok {
				return nil
			}
			data[i].List = append(data[i].List, x.Value)
		}
	}
	var results []value
	for i, d := range library.Evaluate(ref.Object, data) {
		results = append(results, a.adopt(d, s.Dst[i]))
	}
	return results
}

func (a *activation) adopt(d library.Datum, v *ir.Var) value {
	switch {
	case d.Scalar != nil:
		return a.fit(d.Scalar, v.Typ)
	case !ir.IsSlice(v.Typ):
		return null{}
	case a.past != nil:
		return nil
	}
	var elements aggregate
	for _, c := range d.List {
		elements = append(elements, scalar{c})
	}
	list := a.array(a.frame, v, elements)
	list.kin = &[]*object{list.object}
	return list
}
