package consteval

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// A value never changes. A nil value is unknown.
type value interface{ known() }

type (
	scalar    struct{ constant.Value } // an integer, string or boolean
	aggregate []value                  // a struct or array
	entries   map[string]value         // what a map holds, by the exact text of its scalar keys
	null      struct{}
	table     struct{ *object }
	pointer   struct {
		*object
		path []int
	}
	// A slice has at least the capacity that its object has room for, and exactly that unless the object has kin.
	slice struct {
		*object
		offset, length int
	}
	function struct {
		fn       *ir.Func
		captured []value
	}
	box struct {
		typ     types.Type
		content value
	}
)

func (scalar) known()    {}
func (aggregate) known() {}
func (entries) known()   {}
func (null) known()      {}
func (table) known()     {}
func (pointer) known()   {}
func (slice) known()     {}
func (function) known()  {}
func (box) known()       {}

func integer(n int) value { return scalar{constant.MakeInt64(int64(n))} }
func truth(b bool) value  { return scalar{constant.MakeBool(b)} }

func intOf(v value) (int, bool) {
	if s, ok := v.(scalar); ok && s.Kind() == constant.Int {
		if n, exact := constant.Int64Val(s.Value); exact && int64(int(n)) == n {
			return int(n), true
		}
	}
	return 0, false
}

func stringOf(v value) (string, bool) {
	if s, ok := v.(scalar); ok && s.Kind() == constant.String {
		return constant.StringVal(s.Value), true
	}
	return "", false
}

func zero(t types.Type) value {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		var fields aggregate
		for f := range u.Fields() {
			fields = append(fields, zero(f.Type()))
		}
		return fields
	case *types.Array:
		if u.Len() > maxLength {
			return nil
		}
		return zeros(u.Elem(), int(u.Len()))
	}
	switch {
	case ir.Is(t, types.IsInteger):
		return integer(0)
	case ir.Is(t, types.IsBoolean):
		return truth(false)
	case ir.IsString(t):
		return scalar{constant.MakeString("")}
	case ir.IsFloat(t):
		return nil
	}
	return null{}
}

func zeros(t types.Type, n int) aggregate { return slices.Repeat(aggregate{zero(t)}, n) }

// fit returns c as a value of type t. An integer that would wrap is unknown.
func (m *machine) fit(c constant.Value, t types.Type) value {
	switch {
	case ir.Is(t, types.IsInteger):
		c = constant.ToInt(c)
		bits, unsigned := int(m.Script.Sizes.Sizeof(types.Default(t)))*8, ir.Is(t, types.IsUnsigned)
		if c.Kind() == constant.Int && (constant.BitLen(c) < bits || unsigned && constant.BitLen(c) == bits) && (!unsigned || constant.Sign(c) >= 0) {
			return scalar{c}
		}
	case ir.IsString(t) && c.Kind() == constant.String && len(constant.StringVal(c)) <= maxLength, c.Kind() == constant.Bool:
		return scalar{c}
	}
	return nil
}

func (m *machine) binary(op token.Token, x, y value, t types.Type) value {
	p, ok1 := x.(scalar)
	q, ok2 := y.(scalar)
	if !ok1 || !ok2 {
		_, xNil := x.(null)
		_, yNil := y.(null)
		if x == nil || y == nil || !xNil && !yNil {
			return nil
		}
		return truth((xNil == yNil) == (op == token.EQL))
	}
	switch op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return truth(constant.Compare(p.Value, op, q.Value))
	case token.SHL, token.SHR:
		if n, ok := intOf(q); ok && n >= 0 && n < 64 {
			return m.fit(constant.Shift(p.Value, op, uint(n)), t)
		}
		return nil
	case token.QUO, token.REM:
		if constant.Sign(q.Value) == 0 {
			return nil
		}
		if op == token.QUO {
			op = token.QUO_ASSIGN // how package constant spells integer division
		}
	}
	return m.fit(constant.BinaryOp(p.Value, op, q.Value), t)
}

// part returns the field or element of v at path.
func part(v value, path []int) value {
	for _, i := range path {
		parts, _ := v.(aggregate)
		if i < 0 || i >= len(parts) {
			return nil
		}
		v = parts[i]
	}
	return v
}

// with returns v with x at path. Where the path has an unknown index, which is negative, the whole array is unknown.
func with(v value, path []int, x value) value {
	if len(path) == 0 {
		return x
	}
	parts, _ := v.(aggregate)
	if path[0] < 0 || path[0] >= len(parts) {
		return nil
	}
	parts = slices.Clone(parts)
	parts[path[0]] = with(parts[path[0]], path[1:], x)
	return parts
}

// without returns v, of type t, with every part of the type lost made unknown.
func without(v value, t, lost types.Type) value {
	parts, ok := v.(aggregate)
	if lost == nil || types.IdenticalIgnoreTags(t.Underlying(), lost.Underlying()) {
		return nil
	} else if !ok {
		return v
	}
	parts = slices.Clone(parts)
	for i := range parts {
		if fields, ok := t.Underlying().(*types.Struct); ok {
			parts[i] = without(parts[i], fields.Field(i).Type(), lost)
		} else {
			parts[i] = without(parts[i], ir.ElemOf(t), lost)
		}
	}
	return parts
}
