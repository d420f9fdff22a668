package sorts

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// A wrapper is a struct, or a pointer to one, that has Len, Less and Swap for a slice in it. It is a term like any other that
// is the same for all elements, and so are its other fields: nothing but the slice's elements changes during the sort.
type wrapper struct {
	*term
	rows      *term               // the slice; nil until Len has been run
	functions map[string]ir.Value // what the fields that are functions were given, by their text, where that is known
}

// newWrapper returns the receiver for the methods of v.
func (c *call) newWrapper(v ir.Value) *term {
	t := v.Type()
	if _, isPointer := t.Underlying().(*types.Pointer); isPointer {
		t = ir.ElemOf(t)
	}
	fields, isStruct := t.Underlying().(*types.Struct)
	if !isStruct && !ir.IsSlice(t) {
		refuse("is a method of what is neither a slice nor a struct")
	}
	name := c.names[c.pkg].wrapper
	c.wrapper = &wrapper{term: &term{text: name, typ: v.Type()}, functions: map[string]ir.Value{}}
	// A literal that goes nowhere but to the sort still has the fields that it was given.
	flow := c.Graph(c.fn)
	for def := flow.Def(v); def != nil && isStruct && len(flow.Uses[def.Dst[0]]) == 1 && !slices.Contains(c.fn.Params, def.Dst[0]); def = flow.Def(def.Args[0]) {
		if def.Op == ir.Literal {
			for i, arg := range def.Args {
				c.wrapper.functions[name+"."+fields.Field(def.Keys[i]).Name()] = arg
			}
		}
		if def.Op != ir.Copy && def.Op != ir.New {
			break
		}
	}
	return c.wrapper.term
}

// findRows runs Len, to see which slice it measures.
func (c *call) findRows(method func(r *run, name string, args ...value) value) {
	c.elem = types.Typ[types.Invalid] // checkMethods runs it again, with the true type.
	m, ok := method(c.newRun(nil), "Len").(measure)
	if !ok || !ir.IsSlice(m.of.typ) {
		refuse(oddMethods)
	}
	c.wrapper.rows, c.elem = m.of, ir.ElemOf(m.of.typ)
}

func (c *call) wrapperParameter() string { return c.wrapper.text + " " + c.spell(c.wrapper.typ) }

// unwrap returns what is known of a term that has been loaded, if it is a wrapper's slice or one of its functions.
func (r *run) unwrap(t *term) value {
	switch w := r.wrapper; {
	case w == nil || w.rows == nil:
	case t.text == w.rows.text:
		// The runtime evaluates the slice first.
		r.risky = slices.DeleteFunc(r.risky, func(part *term) bool { return t.parts[part.text] })
		return rows{}
	case ir.IsFunc(t.typ) && w.functions[t.text] != nil:
		return r.resolve(r.fn, w.functions[t.text])
	}
	return t
}
