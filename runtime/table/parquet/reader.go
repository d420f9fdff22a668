package parquet

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A reader takes one column of a row group from page to page.
type reader struct {
	group  parquet.RowGroup
	column *parquet.Column
	decoder

	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader // nil between pages
	text   []byte
}

// read puts as many values in out as buffer has room for.
func (r *reader) read(out *part.Column, buffer []parquet.Value) error {
	if r.pages == nil {
		r.decoder = decoderFor(r.column.Type())
		r.pages = r.group.ColumnChunks()[r.column.Index()].Pages()
	}
	out.Store(r.storage)
	out.Dialect, out.Local, r.text = r.dialect, r.local, r.text[:0]
	for row := 0; row < len(buffer); {
		if r.values == nil {
			parquet.Release(r.page)
			r.page = nil
			page, err := r.pages.ReadPage()
			if err == io.EOF {
				return io.ErrUnexpectedEOF
			} else if err != nil {
				return err
			}
			r.page, r.values = page, page.Values()
		}
		n, err := r.values.ReadValues(buffer[row:])
		if err != nil && err != io.EOF {
			return err
		}
		for end := row + n; row < end; row++ {
			v, from := &buffer[row], len(r.text)
			if out.Null[row] = v.IsNull(); r.store != nil {
				r.store(out, row, v)
				continue
			}
			if !v.IsNull() {
				r.text = r.spell(r.text, v)
			}
			out.Cells[row] = part.Cell{From: uint32(from), To: uint32(len(r.text))}
		}
		if len(r.text) > math.MaxInt32 {
			return fmt.Errorf("%d values take more than 2 GiB", row)
		}
		if err == io.EOF || n == 0 {
			r.values = nil
		}
	}
	out.Data = r.text
	return nil
}

func (r *reader) close() {
	parquet.Release(r.page)
	if r.pages != nil {
		r.pages.Close()
	}
}

// A decoder gives the values of one Parquet type their meaning. It either
// stores a value, which may be null, or spells one out.
type decoder struct {
	storage part.Storage
	store   func(out *part.Column, row int, v *parquet.Value)
	local   bool

	spell   func(dst []byte, v *parquet.Value) []byte
	dialect *part.Dialect
}

var (
	stringDialect = &part.Dialect{Nulls: true}
	numberDialect = &part.Dialect{Typed: true}
)

func decoderFor(t parquet.Type) decoder {
	integer := func(v *parquet.Value) int64 {
		if t.Kind() == parquet.Int32 {
			return int64(v.Int32())
		}
		return v.Int64()
	}
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.IntType:
			if !l.IsSigned {
				mask := uint64(1)<<uint(l.BitWidth) - 1
				return decoder{storage: part.Uints, store: func(out *part.Column, row int, v *parquet.Value) { out.Uints[row] = v.Uint64() & mask }}
			}
		case *format.DateType:
			return times(true, func(v *parquet.Value) time.Time { return time.Unix(integer(v)*secondsInDay, 0) })
		case *format.TimestampType:
			unit := l.Unit.Value.Duration()
			return times(!l.IsAdjustedToUTC, func(v *parquet.Value) time.Time { return sinceEpoch(integer(v), unit) })
		case *format.TimeType:
			return texts(stringDialect, func(dst []byte, v *parquet.Value) []byte {
				return sinceEpoch(integer(v), l.Unit.Value.Duration()).UTC().AppendFormat(dst, "15:04:05.999999999")
			})
		case *format.DecimalType:
			return texts(numberDialect, func(dst []byte, v *parquet.Value) []byte {
				if t.Kind() == parquet.Int32 || t.Kind() == parquet.Int64 {
					return appendDecimal(dst, big.NewInt(integer(v)), int(l.Scale))
				}
				return appendDecimal(dst, twosComplement(v.ByteArray()), int(l.Scale))
			})
		case *format.UUIDType:
			return texts(stringDialect, func(dst []byte, v *parquet.Value) []byte {
				b := v.ByteArray()
				return fmt.Appendf(dst, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
			})
		case *format.Float16Type:
			return decoder{storage: part.Floats, store: func(out *part.Column, row int, v *parquet.Value) {
				if !v.IsNull() {
					out.Floats[row] = half(binary.LittleEndian.Uint16(v.ByteArray()))
				}
			}}
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return decoder{storage: part.Bools, store: func(out *part.Column, row int, v *parquet.Value) { out.Bools[row] = v.Boolean() }}
	case parquet.Int32:
		return decoder{storage: part.Ints, store: func(out *part.Column, row int, v *parquet.Value) { out.Ints[row] = int64(v.Int32()) }}
	case parquet.Int64:
		return decoder{storage: part.Ints, store: func(out *part.Column, row int, v *parquet.Value) { out.Ints[row] = v.Int64() }}
	case parquet.Float:
		return decoder{storage: part.Floats, store: func(out *part.Column, row int, v *parquet.Value) { out.Floats[row] = float64(v.Float()) }}
	case parquet.Double:
		return decoder{storage: part.Floats, store: func(out *part.Column, row int, v *parquet.Value) { out.Floats[row] = v.Double() }}
	case parquet.Int96: // Nanoseconds into a Julian day, as Spark and Impala write times.
		const epochDay = 2440588
		return times(false, func(v *parquet.Value) time.Time {
			words := v.Int96()
			return time.Unix((int64(words[2])-epochDay)*secondsInDay, int64(words[1])<<32|int64(words[0]))
		})
	}
	return texts(stringDialect, func(dst []byte, v *parquet.Value) []byte { return append(dst, v.ByteArray()...) })
}

const secondsInDay = 24 * 60 * 60

func texts(d *part.Dialect, spell func([]byte, *parquet.Value) []byte) decoder {
	return decoder{storage: part.Cells, spell: spell, dialect: d}
}

func times(local bool, value func(*parquet.Value) time.Time) decoder {
	return decoder{storage: part.Times, local: local, store: func(out *part.Column, row int, v *parquet.Value) {
		if !v.IsNull() {
			out.Times[row] = value(v).UTC()
		}
	}}
}

func sinceEpoch(n int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(n/perSecond, n%perSecond*int64(unit))
}

func twosComplement(b []byte) *big.Int {
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}

// appendDecimal spells n with scale digits after the point, so that a float
// gets the nearest value and an UnmarshalText the exact one.
func appendDecimal(dst []byte, n *big.Int, scale int) []byte {
	digits, negative := strings.CutPrefix(n.String(), "-")
	if negative {
		dst = append(dst, '-')
	}
	if scale <= 0 {
		return append(dst, digits...)
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	point := len(digits) - scale
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}

// half converts an IEEE 754 number of 16 bits.
func half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		x = math.Inf(1)
	case exponent == 31:
		x = math.NaN()
	}
	if bits>>15 == 1 {
		return -x
	}
	return x
}
