package syntax

import "github.com/makeparallel/makeparallel/runtime/table/internal/part"

// Dialect returns the dialect of cells that are well-formed JSON values. Bytes
// are either in base 64, or stand for themselves.
func Dialect(base64 bool) *part.Dialect {
	d := &part.Dialect{Quote: '"', Unquote: Unquote, Typed: true, Base64: base64, Items: items}
	d.Inner = d
	return d
}

// Cell returns the cell of the value s[from:to], which is empty for null.
func Cell(s string, from, to int) part.Cell {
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
	for at, more := Open(s, int(cell.From)); more; {
		var item part.Item
		if opener == '{' {
			end, _ := Key(s, at)
			item.Key = Cell(s, at, end)
			at, _ = Colon(s, end)
		}
		end, _ := Value(s, at, 0)
		item.Value = Cell(s, at, end)
		found = append(found, item)
		at, more, _ = Next(s, end, opener+2)
	}
	return found, opener
}
