package table

import (
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/makeparallel/makeparallel/runtime/number"
	"github.com/makeparallel/makeparallel/runtime/table/internal/cell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// quick reports whether a column's plain cells can go straight to package number.
func (b *Block) quick(c *column) bool {
	return c.Storage == part.Cells && c.numbers.Usual() && !b.want.Plain
}

// Ints converts a field of kind Int.
func (b *Block) Ints(field int) []int64 {
	return convert(b, field, &b.columns[field].ints, func(c *column, values []int64) {
		slow := func(row int) bool {
			return one(b, c, row, &values[row], func(s string) (int64, error) { return c.spelling(row).Int(s, c.Bits) })
		}
		spare := spareBits(c.Bits)
		if c.Storage == part.Ints && spare == 0 && !slices.Contains(c.missing[:len(values)], true) {
			copy(values, c.Ints)
			return
		}
		if !b.quick(c) {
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
			if !one(b, c, i, &values[i], func(s string) (uint64, error) { return c.spelling(i).Uint(s, c.Bits) }) {
				return
			}
		}
	})
}

// Floats converts a field of kind Float. A missing value is NaN.
func (b *Block) Floats(field int) []float64 {
	return convert(b, field, &b.columns[field].floats, func(c *column, values []float64) {
		slow := func(row int) bool {
			ok := one(b, c, row, &values[row], func(s string) (float64, error) { return c.spelling(row).Float(s, c.Bits) })
			if c.missing[row] {
				values[row] = nan
			}
			return ok
		}
		if c.Storage == part.Floats && c.Bits == 64 {
			copy(values, c.Floats)
			c.markMissing(values)
			return
		}
		if c.Storage == part.Ints && c.Bits == 64 {
			for i, x := range c.Ints[:len(values)] {
				values[i] = float64(x)
			}
			c.markMissing(values)
			return
		}
		if !b.quick(c) {
			for i := range values {
				switch {
				case c.missing[i]:
					values[i] = nan
				case c.Storage == part.Floats && float64(float32(c.Floats[i])) == c.Floats[i]:
					values[i] = c.Floats[i]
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
			if c.plain(s) && !cell.HasUnderscore(s) {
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

// markMissing puts NaN in place of the missing values.
func (c *column) markMissing(values []float64) {
	for i, missing := range c.missing[:len(values)] {
		if missing {
			values[i] = nan
		}
	}
}

// Complexes converts a field of kind Complex. A missing value is NaN.
func (b *Block) Complexes(field int) []complex128 {
	return convert(b, field, &b.columns[field].complexes, func(c *column, values []complex128) {
		for i := range values {
			if !one(b, c, i, &values[i], func(s string) (complex128, error) { return c.spelling(i).Complex(s, c.Bits) }) {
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
		b.root().text += size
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
		clock := c.clock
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
				var err error
				if values[i], err = clock.Adopt(c.Times[i], c.Timing); err != nil {
					b.fail(c, i, err)
					return
				}
			} else if !one(b, c, i, &values[i], parse) {
				return
			}
		}
	})
}

// Texts returns the text of a field of kind Text. Each has memory of its own,
// since many an UnmarshalText keeps its argument, though it should not.
func (b *Block) Texts(field int) [][]byte {
	return b.copies(field, func(_ *column, _ int, text string) (string, error) { return checkEncoding(text) })
}

// Bytes converts a field of kind Bytes. A missing value is nil. From JSON it
// takes what [encoding/json] does: base 64, or a list of numbers.
func (b *Block) Bytes(field int) [][]byte { return b.copies(field, (*column).bytes) }

var errBase64 = errors.New("is not base 64, in which JSON holds bytes; make the field a string")

func (c *column) bytes(row int, text string) (string, error) {
	if c.Storage != part.Cells || c.Dialect.Items == nil {
		return text, nil
	}
	var decoded []byte
	if opener := c.Data[c.Cells[row].From]; opener == '"' && !c.Dialect.Base64 {
		return text, nil
	} else if opener != '[' {
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil || opener != '"' {
			return "", errBase64
		}
		return string(decoded), nil
	}
	items, _ := c.Dialect.Items(c.view(), c.Cells[row], nil)
	for _, item := range items {
		n, err := strconv.ParseUint(c.view()[item.Value.From:item.Value.To], 10, 8)
		if err != nil {
			return "", errors.New("has an element that is not a byte; give the field's elements a wider type")
		}
		decoded = append(decoded, byte(n))
	}
	return string(decoded), nil
}

// copies gives each row's decoded text in memory of its own, with no spare capacity.
func (b *Block) copies(field int, decode func(c *column, row int, text string) (string, error)) [][]byte {
	return convert(b, field, &b.columns[field].texts, func(c *column, values [][]byte) {
		space := []byte{}
		for i := range values {
			var text string
			if !one(b, c, i, &text, func(s string) (string, error) { return decode(c, i, s) }) {
				return
			}
			if len(text) > len(space) {
				space = make([]byte, len(text)+min(len(text)*(len(values)-i-1), 4<<10))
				b.root().text += len(space)
			}
			n := copy(space, text)
			if values[i], space = space[:n:n], space[n:]; c.missing[i] {
				values[i] = nil
			}
		}
	})
}
