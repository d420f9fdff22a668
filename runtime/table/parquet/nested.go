package parquet

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// An assembler puts a list, map or group together from its leaves' columns, as JSON.
//
// Every leaf below a node has one entry for each time that the node is null or
// empty, so any of them tells which it is. For an optional list of optional ints:
//
//	repetition  0  1     0   0
//	definition  3  2     1   0
//	value       7
//	JSON       [7, null] []  null
type assembler struct {
	top    *branch
	leaves []*chunk
	text   []byte
}

// A branch is a node with the readers of its leaves.
type branch struct {
	*node
	leaves   []*chunk
	branches []*branch
}

func newAssembler(g *rowGroup, top *node) *assembler {
	a := new(assembler)
	var grow func(n *node) *branch
	grow = func(n *node) *branch {
		b, first := &branch{node: n}, len(a.leaves)
		if n.column != nil {
			a.leaves = append(a.leaves, openChunk(g, n.column))
		}
		for _, child := range n.children {
			b.branches = append(b.branches, grow(child))
		}
		b.leaves = a.leaves[first:]
		return b
	}
	a.top = grow(top)
	return a
}

func (a *assembler) close() {
	for _, leaf := range a.leaves {
		leaf.close()
	}
}

func (a *assembler) ready() (int, error) { return math.MaxInt, nil }

var errLevels = errors.New("its levels do not fit its schema")

func (a *assembler) read(out *part.Column, rows int) error {
	a.text = a.text[:0]
	for row := range rows {
		for _, leaf := range a.leaves {
			if _, err := leaf.ready(); err != nil {
				return err
			} else if leaf.repetition() != 0 {
				return errLevels
			}
		}
		from := len(a.text)
		if err := a.value(a.top); err != nil {
			return err
		}
		if len(a.text) > math.MaxInt32 {
			return errors.New("a few hundred of its values take more than 2 GiB")
		}
		if out.Cells[row] = (part.Cell{From: uint32(from), To: uint32(len(a.text))}); a.text[from] == 'n' {
			out.Cells[row].To = uint32(from)
		}
	}
	out.Storage, out.Data, out.Dialect = part.Cells, a.text, nestedDialect
	return nil
}

// value appends the next occurrence of a node.
func (a *assembler) value(b *branch) error {
	first := b.leaves[0]
	if _, err := first.ready(); err != nil {
		return err
	}
	brackets := "{}"
	if b.typ.Kind == part.ListType {
		brackets = "[]"
	}
	switch level := first.definition(); {
	case level < b.defined:
		return a.skip(b, "null")
	case level < b.occupied:
		return a.skip(b, brackets)
	case b.column != nil:
		a.leaf(first)
		return nil
	}
	a.text = append(a.text, brackets[0])
	for i, more := 0, true; more; i++ {
		if i > 0 {
			a.text = append(a.text, ',')
		}
		item := b.branches[len(b.branches)-1]
		switch b.typ.Kind {
		case part.GroupType:
			item, a.text = b.branches[i], append(syntax.AppendQuote(a.text, []byte(b.typ.Names[i])), ':')
		case part.MapType:
			if err := a.key(b.branches[0]); err != nil {
				return err
			}
		}
		if err := a.value(item); err != nil {
			return err
		}
		if b.typ.Kind == part.GroupType {
			more = i+1 < len(b.branches)
		} else if more = !first.ended(); more {
			if _, err := first.ready(); err != nil {
				return err
			}
			more = first.repetition() == b.repeated
		}
	}
	a.text = append(a.text, brackets[1])
	return nil
}

// skip moves every leaf over the entry that says that a node is null or empty.
func (a *assembler) skip(b *branch, text string) error {
	for _, leaf := range b.leaves {
		if _, err := leaf.ready(); err != nil {
			return err
		} else if leaf.definition() >= max(b.defined, b.occupied) {
			return errLevels
		}
		leaf.at++
	}
	a.text = append(a.text, text...)
	return nil
}

// key appends a map's key, which in JSON must be a string.
func (a *assembler) key(b *branch) error {
	from := len(a.text)
	if err := a.value(b); err != nil {
		return err
	}
	if a.text[from] != '"' {
		a.text = syntax.AppendQuote(a.text[:from], []byte(string(a.text[from:])))
	}
	a.text = append(a.text, ':')
	return nil
}

// leaf appends a leaf's next value, which is not null.
func (a *assembler) leaf(c *chunk) {
	v, i := c.take()
	switch c.storage {
	case part.Ints:
		a.text = strconv.AppendInt(a.text, v.ints[i], 10)
	case part.Uints:
		a.text = strconv.AppendUint(a.text, v.uints[i], 10)
	case part.Bools:
		a.text = strconv.AppendBool(a.text, v.bools[i])
	case part.Floats:
		if x := v.floats[i]; math.IsInf(x, 1) {
			a.text = append(a.text, "Infinity"...)
		} else if math.IsInf(x, -1) {
			a.text = append(a.text, "-Infinity"...)
		} else {
			a.text = strconv.AppendFloat(a.text, x, 'g', -1, 64)
		}
	case part.Times:
		layout := [...]string{part.Instants: time.RFC3339Nano, part.WallClocks: "2006-01-02T15:04:05.999999999", part.Dates: time.DateOnly}[c.timing]
		a.text = append(v.times[i].AppendFormat(append(a.text, '"'), layout), '"')
	default:
		if text := v.text[v.cells[i].From:v.cells[i].To]; c.typ.Kind == part.DecimalType {
			a.text = append(a.text, text...)
		} else {
			a.text = syntax.AppendQuote(a.text, text)
		}
	}
}
