package table

import (
	"strings"
	"time"

	"github.com/makeparallel/makeparallel/runtime/number"
	"github.com/makeparallel/makeparallel/runtime/table/internal/cell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// quick reports whether a column's plain cells can go straight to package number.
func (b *Block) quick(c *column) bool {
	return c.Storage == part.Cells && b.numbers.Usual() && !b.want.Plain
}

// Ints converts a field of kind Int.
func (b *Block) Ints(field int) []int64 {
	return convert(b, field, &b.columns[field].ints, func(c *column, values []int64) {
		slow := func(row int) bool {
			return one(b, c, row, &values[row], func(s string) (int64, error) { return b.spelling(c, row).Int(s, c.Bits) })
		}
		if !b.quick(c) {
			spare := spareBits(c.Bits)
			for i := range values {
				if c.Storage == part.Ints && !c.missing[i] && c.Ints[i]<<spare>>spare == c.Ints[i] {
					values[i] = c.Ints[i]
				} else if c.Storage == part.Uints && !c.missing[i] && c.Uints[i]>>(63-spare) == 0 {
					values[i] = int64(c.Uints[i])
				} else if !slow(i) {
					return
				}
			}
			return
		}
		data, size := c.view(), c.Bits
		for i, at := range c.Cells[:len(values)] {
			if s := data[at.From:at.To]; c.plain(s) {
				if x, err := number.ParseInt(s, 10, size); err == nil {
					values[i] = x
					continue
				}
			}
			if !slow(i) {
				return
			}
		}
	})
}

// spareBits returns how many of 64 bits an integer type leaves unused.
func spareBits(bits int) uint {
	if bits == 0 {
		bits = 32 << (^uint(0) >> 63)
	}
	return uint(64 - bits)
}

// Uints converts a field of kind Uint.
func (b *Block) Uints(field int) []uint64 {
	return convert(b, field, &b.columns[field].uints, func(c *column, values []uint64) {
		data, quick, spare := c.view(), b.quick(c), spareBits(c.Bits)
		for i := range values {
			if quick {
				if s := data[c.Cells[i].From:c.Cells[i].To]; c.plain(s) {
					if x, err := number.ParseUint(s, 10, c.Bits); err == nil {
						values[i] = x
						continue
					}
				}
			} else if c.Storage == part.Uints && !c.missing[i] && c.Uints[i]<<spare>>spare == c.Uints[i] {
				values[i] = c.Uints[i]
				continue
			}
			if !one(b, c, i, &values[i], func(s string) (uint64, error) { return b.spelling(c, i).Uint(s, c.Bits) }) {
				return
			}
		}
	})
}

// Floats converts a field of kind Float. A missing value is NaN.
func (b *Block) Floats(field int) []float64 {
	return convert(b, field, &b.columns[field].floats, func(c *column, values []float64) {
		slow := func(row int) bool {
			ok := one(b, c, row, &values[row], func(s string) (float64, error) { return b.spelling(c, row).Float(s, c.Bits) })
			if c.missing[row] {
				values[row] = nan
			}
			return ok
		}
		if !b.quick(c) {
			for i := range values {
				switch {
				case c.missing[i]:
					values[i] = nan
				case c.Storage == part.Floats && (c.Bits == 64 || float64(float32(c.Floats[i])) == c.Floats[i]):
					values[i] = c.Floats[i]
				case c.Storage == part.Ints && c.Bits == 64:
					values[i] = float64(c.Ints[i])
				case c.Storage == part.Uints && c.Bits == 64:
					values[i] = float64(c.Uints[i])
				case !slow(i):
					return
				}
			}
			return
		}
		data, size := c.view(), c.Bits
		for i, at := range c.Cells[:len(values)] {
			s := data[at.From:at.To]
			if s == "" {
				values[i], c.missing[i] = nan, true
				continue
			}
			if c.plain(s) {
				if x, err := number.ParseFloat(s, size); err == nil {
					values[i] = x
					continue
				}
			}
			if !slow(i) {
				return
			}
		}
	})
}

// Complexes converts a field of kind Complex. A missing value is NaN.
func (b *Block) Complexes(field int) []complex128 {
	return convert(b, field, &b.columns[field].complexes, func(c *column, values []complex128) {
		for i := range values {
			if !one(b, c, i, &values[i], func(s string) (complex128, error) { return b.spelling(c, i).Complex(s, c.Bits) }) {
				return
			}
			if c.missing[i] {
				values[i] = complex(nan, nan)
			}
		}
	})
}

// Strings converts a field of kind String. A missing value is "". The strings
// of one column of a block share their memory, and nothing else does.
func (b *Block) Strings(field int) []string {
	return convert(b, field, &b.columns[field].strings, func(c *column, values []string) {
		size, previous := 0, ""
		for i := range values {
			values[i], _ = c.textAt(i)
			if values[i] != previous {
				size, previous = size+len(values[i]), values[i]
			}
		}
		var all strings.Builder
		all.Grow(size)
		b.text += size
		previous = ""
		for i, s := range values {
			if s != previous {
				if _, err := checkEncoding(s); err != nil {
					b.fail(c, i, err)
					return
				}
				all.WriteString(s)
				previous = all.String()[all.Len()-len(s):]
			}
			values[i] = previous
		}
	})
}

// Bools converts a field of kind Bool.
func (b *Block) Bools(field int) []bool {
	return convert(b, field, &b.columns[field].bools, func(c *column, values []bool) {
		for i := 0; i < len(values) && one(b, c, i, &values[i], cell.Bool); i++ {
		}
	})
}

// Times converts a field of kind Time.
func (b *Block) Times(field int) []time.Time {
	return convert(b, field, &b.columns[field].times, func(c *column, values []time.Time) {
		clock := b.clocks[field]
		var lastText string
		var lastTime time.Time
		parse := func(s string) (t time.Time, err error) {
			if s != lastText { // Sorted files repeat a time many times over.
				lastTime, err = clock.Time(s)
				lastText = s
			}
			return lastTime, err
		}
		for i := range values {
			if c.Storage == part.Times && !c.missing[i] {
				values[i] = clock.Adopt(c.Times[i], c.Local)
			} else if !one(b, c, i, &values[i], parse) {
				return
			}
		}
	})
}

// Texts returns the text of a field of kind Text. Each has memory of its own,
// since many an UnmarshalText keeps its argument, though it should not.
func (b *Block) Texts(field int) [][]byte {
	return convert(b, field, &b.columns[field].texts, func(c *column, values [][]byte) {
		var space []byte
		for i := range values {
			var text string
			if !one(b, c, i, &text, checkEncoding) {
				return
			}
			if len(text) >= len(space) {
				space = make([]byte, len(text)+min(len(text)*(len(values)-i), 4<<10))
			}
			n := copy(space, text)
			values[i], space = space[:n:n], space[n:]
		}
	})
}

// Matrix is the Convert function of a source whose rows are numbers. A row has
// no spare capacity.
func Matrix[Row ~[]float64](b *Block, rows []Row) {
	width := len(b.columns)
	cells := make([]float64, len(rows)*width)
	b.text += 8 * len(cells)
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
	}
	for field := range width {
		for i, x := range b.Floats(field) {
			cells[i*width+field] = x
		}
	}
}

// JoinMatrix is the Join function of a source whose rows are numbers.
func JoinMatrix[Row ~[]float64](field int, to, from []Row) {
	for i := range to {
		to[i][field] = from[i][field]
	}
}
