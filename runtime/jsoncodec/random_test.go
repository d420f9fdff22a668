package jsoncodec

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// These have what reflect.StructOf cannot make: names, methods, embedding and recursion.
type (
	label string
	Base  struct {
		ID   int
		Name string `json:"name,omitempty"`
	}
	private struct{ Kind, ID string }
	Wrapped struct {
		*Base
		Extra float32
	}
	shadowing struct {
		Base
		Name   int `json:"name"`
		secret int
	}
	mixed struct {
		private
		Wrapped
	}
	tied struct {
		Base
		private
	}
	renamed struct {
		Base `json:"base"`
		label
	}
	tree struct {
		Value int     `json:"v,omitzero"`
		Kids  []*tree `json:"kids,omitempty"`
	}
	shouting string
	small    int8
	verbatim struct{ Text string } // its methods take a value
	pinned   struct{ Text string } // and these an address
	counted  map[string]int
	promoted = struct{ verbatim }
)

func (s *shouting) UnmarshalText(b []byte) error { *s += shouting(b) + "!"; return nil }
func (s shouting) MarshalText() ([]byte, error)  { return []byte(s + "!"), nil }
func (v verbatim) MarshalJSON() ([]byte, error)  { return []byte(v.Text), nil }
func (p *pinned) MarshalJSON() ([]byte, error)   { return []byte(p.Text), nil }
func (c counted) MarshalText() ([]byte, error)   { return []byte(fmt.Sprint("<", len(c))), nil }
func (c *counted) UnmarshalJSON(b []byte) error  { *c = counted{string(b): len(*c)}; return nil }

func (v *verbatim) UnmarshalJSON(b []byte) error {
	if v.Text += string(b); len(b)%7 == 0 {
		return &json.UnmarshalTypeError{Value: "own", Type: reflect.TypeOf(v)}
	}
	return nil
}

func (p *pinned) UnmarshalJSON(b []byte) error {
	p.Text += string(b)
	return nil
}

func (s small) IsZero() bool { return s < 3 }

var (
	commonLeaves = typesOf("", "", 0, int64(0), 0.0, false)
	rareLeaves   = append(typesOf(int8(0), int16(0), int32(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), label(""),
		json.Number(""), json.RawMessage{}, []byte{}, time.Time{}, time.Second, Base{}, Wrapped{}, shadowing{secret: 1}, mixed{}, tied{}, renamed{label: "x"},
		tree{}, shouting(""), small(0), verbatim{}, &verbatim{}, pinned{}, &pinned{}, counted{}, promoted{}, new(shouting), netip.Addr{}, map[string]any{}, map[string]string{}, []any{}, struct{}{}), reflect.TypeFor[any](), reflect.TypeFor[any]())

	names = []string{"a", "A", "id", "ID", "user", "user_id", "userId", "k", "s", "é", "É", "a.b", "seven77", "eight888", "a_rather_long_name",
		"a_rather_long_name_that_goes_on_and_on", "a_rather_long_name_that_goes_on_and_up", "", "", "", "", "-", "<", "'q'", "a b"}
	tagOptions = []string{",omitempty", ",omitempty", ",omitzero", ",string", ",omitempty,omitzero", ",string,omitempty", ",", ",other", ",inline"}

	commonTexts = []string{`""`, `"x"`, `"1234567"`, `"12345678"`, `"some longer text, {with} [brackets]"`, `"é世😀"`, `"a\n\"b\\\/\u00e9\ud83d\ude00"`, `"<&>\u2028\u007f\b\f\u0001"`}
	scalars     = append(strings.Fields(`null null true false 0 -0 1 -1 127 128 -128 -129 255 256 65535 32768 4294967295 4294967296 -2147483649 12345678
		1234567890123456 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616
		1.0 0.1 -0.0 1e2 1E+2 1e-7 1e21 3.4028236e38 1e39 1e308 1e309 1e-400 5e-324 0.30000000000000004 123456789.123456789012 01 -01 1. .5 - 1e +1 0x1 NaN Infinity
		nul tru falsy [] {} [1] [null] {"a":1,"a":2} [[],{}] "1" "-1" "1.5" "01" "null" "true" "\u0031" "\ud800" "\ud800\u0041" "\udc00\ud800" "\x" "\u12" "AQID" '1'
		"2024-02-29T12:00:00Z" "2024-02-30T12:00:00Z" "2024-01-01T1:00:00.5Z" "2024-01-01T01:00:00,5Z" "2024-01-01T01:00:00+24:00" "2024-01-01T01:00:00+23:60"
		"2024-01-01T01:00:00\u005a" "2024-01-01t01:00:00z" "0001-01-01T00:00:00Z"`), "\"\xff\"", "\"\t\"", "\"\xef\xbf\xbd\"", `" 1"`)
)

func typesOf(values ...any) (types []reflect.Type) {
	for _, v := range values {
		types = append(types, reflect.TypeOf(v))
	}
	return types
}

// A chooser makes types, texts and values. One choice in oddness is an odd one.
type chooser struct {
	*rand.Rand
	oddness int
}

func newChooser(seed uint64) chooser {
	return chooser{rand.New(rand.NewPCG(seed, 1)), []int{4, 20, 100, 1000}[seed%4]}
}

func pick[T any](c chooser, from []T) T { return from[c.IntN(len(from))] }

func (c chooser) odd() bool { return c.IntN(c.oddness) == 0 }

func (c chooser) typ(depth int) reflect.Type {
	switch n := c.IntN(6 + 8*depth); {
	case n < 3:
		var fields []reflect.StructField
		for i := range 1 + c.IntN(6) {
			tag := pick(c, names)
			if c.IntN(4) == 0 {
				tag += pick(c, tagOptions)
			}
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: c.typ(depth + 1), Tag: reflect.StructTag("json:" + strconv.Quote(tag))})
		}
		return reflect.StructOf(fields)
	case n == 3:
		return reflect.SliceOf(c.typ(depth + 1))
	case n == 4 && c.IntN(3) == 0:
		return reflect.ArrayOf(c.IntN(3), c.typ(depth+1))
	case n == 4:
		return reflect.PointerTo(c.typ(depth + 1))
	case n == 5:
		return reflect.MapOf(pick(c, typesOf("", "", label(""), 0, uint8(0), shouting(""))), c.typ(depth+1))
	case n%2 == 0:
		return pick(c, commonLeaves)
	}
	return pick(c, rareLeaves)
}

func (c chooser) space() string { return pick(c, []string{"", "", "", "", "", " ", "\n\t\r "}) }

// text returns JSON that mostly fits the type.
func (c chooser) text(t reflect.Type, depth int) string {
	var items []string
	join := func(opener, closer string) string {
		return opener + c.space() + strings.Join(items, c.space()+","+c.space()) + c.space() + closer
	}
	member := func(key, value string) { items = append(items, `"`+key+`"`+c.space()+":"+c.space()+value) }
	switch kind := t.Kind(); {
	case c.odd() || depth > 6:
		return pick(c, scalars)
	case c.IntN(20) == 0:
		return "null"
	case t == reflect.TypeFor[time.Time]():
		return pick(c, []string{`"2024-02-29T12:00:00Z"`, `"1999-12-31T23:59:59.123456789-07:30"`, `"2024-01-01T00:00:00+00:00"`})
	case kind == reflect.Interface || t == reflect.TypeFor[json.RawMessage]() || t == reflect.TypeFor[verbatim]() || t == reflect.TypeFor[pinned]():
		return c.text(c.typ(depth), depth+1)
	case kind == reflect.Pointer:
		return c.text(t.Elem(), depth)
	case kind == reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name == "" {
				name = f.Name
			}
			for range pick(c, []int{0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}) {
				value := c.text(f.Type, depth+1)
				if strings.Contains(options, "string") && !c.odd() {
					value = `"` + value + `"`
				}
				member(pick(c, []string{name, name, name, name, name, name, name, name, strings.ToLower(name), strings.ToUpper(name)}), value)
			}
			if c.IntN(8) == 0 {
				member(pick(c, append(names, "\u212a", "ſ", `\u0061`, "user\x7fid", "a\x0eb", "userid")), c.text(c.typ(2), depth+1))
			}
		}
		if c.IntN(4) == 0 {
			c.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		}
		return join("{", "}")
	case kind == reflect.Map:
		for range c.IntN(4) {
			key := fmt.Sprint(c.IntN(12))
			if c.odd() || t.Key().Kind() == reflect.String && c.IntN(2) == 0 {
				key = pick(c, append(names, "-1", "01", "+1", "256", "1 ", `\u0031`))
			}
			member(key, c.text(t.Elem(), depth+1))
		}
		return join("{", "}")
	case kind == reflect.Slice || kind == reflect.Array:
		count := c.IntN(6)
		if kind == reflect.Array && !c.odd() {
			count = t.Len()
		}
		for range count {
			items = append(items, c.text(t.Elem(), depth+1))
		}
		return join("[", "]")
	case kind == reflect.Bool:
		return fmt.Sprint(c.IntN(2) == 0)
	case kind == reflect.Float64 || kind == reflect.Float32 || t == reflect.TypeFor[json.Number]():
		return strconv.FormatFloat(c.NormFloat64()*math.Pow10(c.IntN(40)-15), pick(c, []byte("ffge")), c.IntN(12)-1, 64)
	case kind >= reflect.Int && kind <= reflect.Int64:
		return fmt.Sprint(int64(c.Uint64()) >> (64 - 1 - c.IntN(t.Bits())))
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return fmt.Sprint(c.Uint64() >> (64 - c.IntN(t.Bits())))
	}
	return pick(c, commonTexts)
}

// damaged now and then changes, drops or adds a byte, or cuts the text short.
func (c chooser) damaged(s string) string {
	if c.IntN(5) > 0 {
		return s
	}
	at, stray := c.IntN(len(s)+1), pick(c, []string{"", ",", ":", `"`, "]", "}", "0", "\x00", `\`, "e", " "})
	return s[:at] + stray + s[min(len(s), at+pick(c, []int{0, 1, 1, len(s)})):]
}

// scramble gives parts of v what no decoding gives: odd floats, strings and times, and pointers in interfaces.
func (c chooser) scramble(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		if c.odd() {
			v.Set(reflect.ValueOf(time.Date(pick(c, []int{-1, 1, 10000}), 1, 1, 0, 0, 0, 0, time.FixedZone("", pick(c, []int{0, 90, 25 * 3600})))))
		}
	case kind == reflect.Struct:
		for _, f := range v.Fields() {
			if f.CanSet() {
				c.scramble(f)
			}
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			c.scramble(v.Index(i))
		}
	case kind == reflect.Pointer && !v.IsNil():
		c.scramble(v.Elem())
	case c.IntN(4) > 0:
	case kind == reflect.Interface:
		v.Set(reflect.ValueOf(pick(c, []any{new(int), &Base{ID: 1}, Wrapped{}, struct{ P *int }{new(3)}, [1]*Base{{}}, (*int)(nil), struct{ N int }{4},
			verbatim{"1"}, &pinned{"2"}, pinned{"3"}, counted{}, shouting("s")})))
	case v.CanFloat():
		v.SetFloat(pick(c, []float64{math.Copysign(0, -1), 0, 1e-6, 9.999999e-7, 1e21, 9.999999e20, 1e-10, math.NaN(), math.Inf(-1)}))
	case kind == reflect.String:
		v.SetString(pick(c, []string{"", "\xff", "\u2029\ufffd", "1e5", "01", "1."}))
	}
}

// dump prints all that a script could find out about v, capacities and what lies within them included.
// It leaves out the fields with the names in unused.
func dump(v reflect.Value, unused string) string {
	var parts []string
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[netip.Addr]() {
			return fmt.Sprint(v.Interface())
		} else if v.Type() == reflect.TypeFor[time.Time]() {
			t := v.Interface().(time.Time)
			return fmt.Sprint(t, t.Location())
		}
		for f, value := range v.Fields() {
			if f.Anonymous || !slices.Contains(strings.Fields(unused), f.Name) {
				parts = append(parts, dump(value, unused))
			}
		}
	case reflect.Slice:
		parts = append(parts, fmt.Sprint(v.IsNil(), v.Len(), v.Cap()))
		v = v.Slice(0, v.Cap())
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i), unused))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, dump(key, "")+":"+dump(value, unused))
		}
		slices.Sort(parts)
		parts = append(parts, fmt.Sprint(v.IsNil()))
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return "nil"
		}
		parts = append(parts, v.Elem().Kind().String(), v.Elem().Type().Name(), dump(v.Elem(), unused))
	default:
		return fmt.Sprintf("%#v", v)
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func describe(err error) string {
	switch err := err.(type) {
	case *json.SyntaxError:
		return fmt.Sprint(err, " at ", err.Offset)
	case *json.UnmarshalTypeError:
		return fmt.Sprint(err, " at ", err.Offset)
	}
	// Version 2 words its errors in two ways, at random.
	return strings.ReplaceAll(fmt.Sprintf("%T %[1]v", err), "unable to", "cannot")
}
