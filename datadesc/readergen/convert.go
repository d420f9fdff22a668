package readergen

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

// convert adds the function that sets each used field from its column.
func (w *writer) convert(name string, b *binding, converted []*field) {
	block, rows, i := w.local("block"), w.local("rows"), w.local("i")
	var body strings.Builder
	var dropped []string
	for _, f := range b.fields {
		if !f.used {
			if f.variable != nil {
				dropped = append(dropped, f.variable.Name())
			}
			continue
		}
		if target := fmt.Sprintf("%s[%s].%s", rows, i, f.variable.Name()); f.path {
			fmt.Fprintf(&body, "for %s := range %s {\n%s = %s\n}\n", i, rows, target, w.cast(f.valueType, block+".Path()"))
		} else {
			w.assign(&body, block, slices.Index(converted, f), f.valueType, target, 1)
		}
	}
	w.add("// %s sets the fields that the script uses.\n%sfunc %[1]s(%[3]s *%s.Block, %s []%s) {\n%s}",
		name, script.LeftOut(dropped), block, w.use(tablePath), rows, w.spell(b.element), &body)
}

// assign writes the loop that sets target, for each row i of a block, from one
// of its fields. Lists, maps and structs first convert a block of their items:
//
//	items := block.Items(2)
//	values := make([]string, items.Len())
//	for i, v := range items.Strings(0) { values[i] = v }
//	for i, v := range table.Lists(items, values) { rows[i].Tags = v }
func (w *writer) assign(out *strings.Builder, block string, index int, t valueType, target string, depth int) {
	i, v := w.local("i"), w.local("v")
	values := fmt.Sprintf("%s.%s(%d)", block, t.kind.method, index)
	if t.kind.nests() {
		out.WriteString("{\n")
		defer out.WriteString("}\n")
		values = w.items(out, block, index, t, depth)
	}
	step := target + " = " + w.cast(t, v)
	switch {
	case t.kind == kindText:
		receiver := target
		if step = ""; t.pointer {
			receiver = w.local("value")
			step = fmt.Sprintf("%s := new(%s)\n%s = %[1]s\n", receiver, w.spell(t.base), target)
		}
		step += fmt.Sprintf("if !%s.Check(%d, %s, %s.UnmarshalText(%s)) {\nbreak\n}", block, index, i, receiver, v)
	case t.pointer:
		step = fmt.Sprintf("%s := %s\n%s = &%[1]s", w.local("value"), w.cast(t, v), target)
	}
	if t.pointer {
		step = fmt.Sprintf("if !%s.Missing(%d, %s) {\n%s\n}", block, index, i, step)
	}
	fmt.Fprintf(out, "for %s, %s := range %s {\n%s\n}\n", i, v, values, step)
}

// items converts the items of a field, and returns the call that gathers them.
func (w *writer) items(out *strings.Builder, block string, index int, t valueType, depth int) string {
	local := func(name string) string {
		if depth > 1 {
			name += fmt.Sprint(depth)
		}
		return w.local(name)
	}
	items, i := local("items"), w.local("i")
	fmt.Fprintf(out, "%s := %s.Items(%d)\n", items, block, index)
	args := []string{items}
	declare := func(name string, element types.Type) string {
		fmt.Fprintf(out, "%s := make([]%s, %s.Len())\n", local(name), w.spell(element), items)
		args = append(args, local(name))
		return local(name) + "[" + i + "]"
	}
	if t.kind == kindStruct {
		element := declare("values", t.base)
		for at, member := range t.items {
			w.assign(out, items, at, member.valueType, element+"."+member.variable.Name(), depth+1)
		}
	} else {
		for at, item := range t.items {
			name := "values"
			if at < len(t.items)-1 {
				name = "keys"
			}
			w.assign(out, items, at, item.valueType, declare(name, item.declared), depth+1)
		}
	}
	return fmt.Sprintf("%s.%s(%s)", w.use(tablePath), t.kind.method, strings.Join(args, ", "))
}

// cast converts a block's value to the field's type, where they differ.
func (w *writer) cast(t valueType, value string) string {
	if t.kind.result == "" || types.Unalias(t.base).String() == t.kind.result {
		return value
	}
	return w.spell(t.base) + "(" + value + ")"
}

// join adds the function that copies one field between the rows of two files.
func (w *writer) join(name string, b *binding, converted []*field) {
	var cases strings.Builder
	for index, f := range converted {
		fmt.Fprintf(&cases, "case %d:\nto[i].%s = from[i].%[2]s\n", index, f.variable.Name())
	}
	body := ""
	if len(converted) > 0 {
		body = fmt.Sprintf("for i := range to {\nswitch field {\n%s}\n}\n", &cases)
	}
	w.add("// %s copies a field from the rows of another file.\nfunc %[1]s(field int, to, from []%s) {\n%s}", name, w.spell(b.element), body)
}

// skips returns the source's Skips, or "".
func (w *writer) skips(b *binding, converted []*field) string {
	if b.skips == nil {
		return ""
	}
	row := w.local("row")
	var loops literal
	for _, loop := range b.skips {
		var skips literal
		for _, s := range loop {
			var indexes literal
			for _, f := range s.fields {
				indexes = append(indexes, fmt.Sprint(slices.Index(converted, f)))
			}
			slices.Sort(indexes)
			// The odd pieces are packages' paths, or empty for the row.
			pieces := strings.Split(s.text, rowMark[:1])
			for at := 1; at < len(pieces); at += 2 {
				if pieces[at] == "" {
					pieces[at] = row
				} else {
					pieces[at] = w.use(pieces[at])
				}
			}
			skips = append(skips, fmt.Sprintf("{Fields: []int%s, When: func(%s %s) bool { return %s }}",
				slices.Compact(indexes).line(), row, w.spell(b.element), strings.Join(pieces, "")))
		}
		loops = append(loops, skips.block())
	}
	return fmt.Sprintf("[][]%s.Skip[%s]%s", w.use(tablePath), w.spell(b.element), loops.block())
}
