// Package jsoncell takes well-formed JSON values, and gives them as the cells of a table.
package jsoncell

import (
	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// Dialect returns the dialect of cells that are well-formed JSON values. Bytes
// are either in base 64, or stand for themselves.
func Dialect(base64 bool) *part.Dialect {
	d := &part.Dialect{Quote: '"', Unquote: syntax.Unquote, Typed: true, Base64: base64, Items: items}
	d.Inner = d
	return d
}

// Of returns the cell of the value s[from:to], which is empty for null.
func Of(s string, from, to int) part.Cell {
	if s[from] == 'n' {
		to = from
	}
	return part.Cell{From: uint32(from), To: uint32(to)}
}

// items meets no errors, since the cell has been checked.
func items(data string, cell part.Cell, found []part.Item) ([]part.Item, byte) {
	s, opener := data[:cell.To], data[cell.From]
	if opener != '[' && opener != '{' {
		return found, 0
	}
	for at, more := syntax.Open(s, int(cell.From)); more; {
		var item part.Item
		if opener == '{' {
			end, _ := syntax.Key(s, at)
			item.Key = Of(s, at, end)
			at, _ = syntax.Colon(s, end)
		}
		end, _ := syntax.Lenient.Value(s, at, 0)
		item.Value = Of(s, at, end)
		found = append(found, item)
		at, more, _ = syntax.Next(s, end, opener+2)
	}
	return found, opener
}
