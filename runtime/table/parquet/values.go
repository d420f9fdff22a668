package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A vector holds a page's or a dictionary's values, in the slice of their storage.
type vector struct {
	len    int
	ints   []int64
	uints  []uint64
	floats []float64
	bools  []bool
	times  []time.Time
	cells  []part.Cell
	text   []byte
}

// physical holds values as the file stores them, before they have a meaning.
// Integers of either size are in ints; byte arrays of either kind in bytes.
type physical struct {
	ints     []int64
	int32s   []int32
	int96s   []deprecated.Int96
	float32s []float32
	bytes    []byte
	offsets  []uint32
}

func (p *physical) array(i int) []byte { return p.bytes[p.offsets[i]:p.offsets[i+1]] }

// A meaning says what the values of one Parquet type stand for.
type meaning struct {
	typ     *part.Type
	storage part.Storage
	timing  part.Timing
	dialect *part.Dialect
	// convert fills v from p. It is nil if the stored values need no change.
	convert func(v *vector, p *physical)
}

// decode fills v with the first count values in data.
func (c *chunk) decode(v *vector, encoding format.Encoding, data []byte, count int) (err error) {
	if v.len = 0; count == 0 {
		return nil
	}
	e, p, have := parquet.LookupEncoding(encoding), &c.physical, 0
	switch c.meta.Type {
	case format.Boolean:
		if p.bytes, err = e.DecodeBoolean(p.bytes, data); 8*len(p.bytes) >= count {
			v.bools, have = fill(v.bools, count, func(i int) bool { return p.bytes[i/8]>>(i%8)&1 == 1 }), count
		}
	case format.Int32:
		if encoding == format.DeltaBinaryPacked { // DuckDB writes unsigned values here as if they had 64 bits.
			p.ints, err = e.DecodeInt64(p.ints, data)
			for i, x := range p.ints {
				p.ints[i] = int64(int32(x))
			}
			have = len(p.ints)
			break
		}
		p.int32s, err = e.DecodeInt32(p.int32s, data)
		p.ints = widen(p.ints, p.int32s)
		have = len(p.ints)
	case format.Int64:
		p.ints, err = e.DecodeInt64(p.ints, data)
		have = len(p.ints)
	case format.Int96:
		p.int96s, err = e.DecodeInt96(p.int96s, data)
		have = len(p.int96s)
	case format.Float:
		p.float32s, err = e.DecodeFloat(p.float32s, data)
		v.floats = widen(v.floats, p.float32s)
		have = len(v.floats)
	case format.Double:
		v.floats, err = e.DecodeDouble(v.floats, data)
		have = len(v.floats)
	case format.ByteArray:
		p.bytes, p.offsets, err = e.DecodeByteArray(p.bytes, data, p.offsets)
		have = len(p.offsets) - 1
	case format.FixedLenByteArray:
		size := c.column.Type().Length()
		p.bytes, err = e.DecodeFixedLenByteArray(p.bytes, data, size)
		have = len(p.bytes) / size
		p.offsets = fill(p.offsets, have+1, func(i int) uint32 { return uint32(i * size) })
	}
	switch stored := c.column.Type().PhysicalType(); {
	case err != nil:
		return err
	case stored == nil || *stored != c.meta.Type:
		return errors.New("its values are not of the schema's type")
	case count < 0 || have < count:
		return errShort
	}
	if v.len = count; c.convert != nil {
		c.convert(v, p)
	}
	return nil
}

func fill[V any](values []V, n int, value func(i int) V) []V {
	values = resize(values, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func widen[Wide int64 | float64, Narrow int32 | float32](wide []Wide, narrow []Narrow) []Wide {
	wide = resize(wide, len(narrow))
	for i, x := range narrow {
		wide[i] = Wide(x)
	}
	return wide
}

var (
	stringDialect = &part.Dialect{Nulls: true}
	numberDialect = &part.Dialect{Typed: true}
)

func meaningOf(t parquet.Type) meaning {
	text := part.BytesType
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.StringType, *format.EnumType, *format.JsonType:
			text = part.TextType
		case *format.NullType:
			text = part.NullType
		case *format.IntType:
			if mask := uint64(1)<<uint(l.BitWidth) - 1; !l.IsSigned {
				return meaning{typ: &part.Type{Kind: part.IntType}, storage: part.Uints, convert: func(v *vector, p *physical) {
					v.uints = fill(v.uints, v.len, func(i int) uint64 { return uint64(p.ints[i]) & mask })
				}}
			}
		case *format.DateType:
			return times(part.Dates, func(p *physical, i int) time.Time { return time.Unix(p.ints[i]*secondsInDay, 0) })
		case *format.TimestampType:
			unit, timing := l.Unit.Value.Duration(), part.WallClocks
			if l.IsAdjustedToUTC {
				timing = part.Instants
			}
			return times(timing, func(p *physical, i int) time.Time { return sinceEpoch(p.ints[i], unit) })
		case *format.TimeType:
			return spelt(&part.Type{Kind: part.TextType}, stringDialect, func(dst []byte, p *physical, i int) []byte {
				return sinceEpoch(p.ints[i], l.Unit.Value.Duration()).UTC().AppendFormat(dst, "15:04:05.999999999")
			})
		case *format.DecimalType:
			return spelt(&part.Type{Kind: part.DecimalType, Digits: int(l.Precision)}, numberDialect, func(dst []byte, p *physical, i int) []byte {
				var room [48]byte
				if t.Kind() == parquet.Int32 || t.Kind() == parquet.Int64 {
					return appendDecimal(dst, strconv.AppendInt(room[:0], p.ints[i], 10), int(l.Scale))
				}
				return appendDecimal(dst, appendTwosComplement(room[:0], p.array(i)), int(l.Scale))
			})
		case *format.UUIDType:
			return spelt(&part.Type{Kind: part.TextType}, stringDialect, func(dst []byte, p *physical, i int) []byte {
				b := p.array(i)
				return fmt.Appendf(dst, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
			})
		case *format.Float16Type:
			return meaning{typ: &part.Type{Kind: part.FloatType}, storage: part.Floats, convert: func(v *vector, p *physical) {
				v.floats = fill(v.floats, v.len, func(i int) float64 { return half(binary.LittleEndian.Uint16(p.array(i))) })
			}}
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return meaning{typ: &part.Type{Kind: part.BoolType}, storage: part.Bools}
	case parquet.Int32, parquet.Int64:
		return meaning{typ: &part.Type{Kind: part.IntType}, storage: part.Ints, convert: func(v *vector, p *physical) { v.ints, p.ints = p.ints, v.ints }}
	case parquet.Float, parquet.Double:
		return meaning{typ: &part.Type{Kind: part.FloatType}, storage: part.Floats}
	case parquet.Int96: // Nanoseconds into a Julian day, as Spark and Impala write times.
		const epochDay = 2440588
		return times(part.Instants, func(p *physical, i int) time.Time {
			words := p.int96s[i]
			return time.Unix((int64(int32(words[2]))-epochDay)*secondsInDay, int64(words[1])<<32|int64(words[0]))
		})
	}
	return meaning{typ: &part.Type{Kind: text}, dialect: stringDialect, convert: func(v *vector, p *physical) {
		v.cells = resize(v.cells, v.len)
		for i := range v.cells {
			v.cells[i] = part.Cell{From: p.offsets[i], To: p.offsets[i+1]}
		}
		v.text, p.bytes = p.bytes, v.text
	}}
}

const secondsInDay = 24 * 60 * 60

// spelt is for values that reach a field as text.
func spelt(typ *part.Type, d *part.Dialect, spell func(dst []byte, p *physical, i int) []byte) meaning {
	return meaning{typ: typ, dialect: d, convert: func(v *vector, p *physical) {
		v.text = v.text[:0]
		v.cells = fill(v.cells, v.len, func(i int) part.Cell {
			from := len(v.text)
			v.text = spell(v.text, p, i)
			return part.Cell{From: uint32(from), To: uint32(len(v.text))}
		})
	}}
}

func times(timing part.Timing, value func(p *physical, i int) time.Time) meaning {
	return meaning{typ: &part.Type{Kind: part.TimeType}, storage: part.Times, timing: timing, convert: func(v *vector, p *physical) {
		v.times = fill(v.times, v.len, func(i int) time.Time { return value(p, i).UTC() })
	}}
}

func sinceEpoch(n int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(n/perSecond, n%perSecond*int64(unit))
}

// appendTwosComplement appends the decimal digits of a big-endian integer.
func appendTwosComplement(dst, b []byte) []byte {
	for len(b) > 1 && b[0] == byte(int8(b[1])>>7) { // The byte only repeats the sign.
		b = b[1:]
	}
	if len(b) > 0 && len(b) <= 8 {
		n := int64(int8(b[0]))
		for _, next := range b[1:] {
			n = n<<8 | int64(next)
		}
		return strconv.AppendInt(dst, n, 10)
	}
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n.Append(dst, 10)
}

// appendDecimal puts a point before the last scale digits of an integer, so that
// a float gets the nearest value and an UnmarshalText the exact one.
func appendDecimal(dst, digits []byte, scale int) []byte {
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	point := len(digits) - max(scale, 0)
	switch {
	case scale <= 0:
		return append(dst, digits...)
	case point > 0:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	dst = append(dst, "0."...)
	for range -point {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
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
