package fastfmt

import (
	"fmt"
	"go/constant"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/goroot"
)

// printed does what generated code does for a format whose verbs all take the one operand.
func printed(format string, operand any) (text string, verbs int, ok bool) {
	pieces, ok := Split(format)
	if !ok {
		return "", 0, false
	}
	var b []byte
	for i, p := range pieces {
		if b = append(b, p.Text...); i == len(pieces)-1 {
			break
		}
		switch v, x := p.Verb, reflect.ValueOf(operand); {
		case x.CanInt() && v.Prints(Int):
			b = v.Int(b, x.Int())
		case x.CanUint() && v.Prints(Uint):
			b = v.Uint(b, x.Uint())
		case x.CanFloat() && v.Prints(Float):
			b = v.Float(b, x.Float(), x.Type().Bits())
		case x.Kind() == reflect.String && v.Prints(String):
			b = v.String(b, x.String())
		case x.Kind() == reflect.Slice && v.Prints(Bytes):
			b = v.Bytes(b, x.Bytes())
		case x.Kind() == reflect.Bool && v.Prints(Bool):
			b = v.Bool(b, x.Bool())
		default:
			return "", 0, false
		}
	}
	return string(b), len(pieces) - 1, true
}

// samePrints returns for how many of the operands the format is handled.
func samePrints(t *testing.T, format string, n int64, x float64, s string) (handled int) {
	t.Helper()
	for _, operand := range []any{n, int8(n), uint64(n), uint16(n), x, float32(x), s, []byte(s), n%2 == 0} {
		if got, verbs, ok := printed(format, operand); ok {
			if handled++; got != fmt.Sprintf(format, slices.Repeat([]any{operand}, verbs)...) {
				t.Fatalf("%q of %#v: got %q, want %q", format, operand, got, fmt.Sprintf(format, slices.Repeat([]any{operand}, verbs)...))
			}
		}
	}
	return handled
}

func pick[T any](r *rand.Rand, list ...T) T { return list[r.IntN(len(list))] }

func TestRandomPrints(t *testing.T) {
	r, handled := rand.New(rand.NewPCG(1, 1)), 0
	for range 30000 {
		format := pick(r, "", "", "é", "%%", "%v") + "%" + pick(r, "", "", "", "-", "0", "+", "+0", "-0", "0-", "-+", "#", " ") +
			pick(r, "", "", "1", "4", "12", "99", "100", "*") + pick(r, "", "", "", ".", ".0", ".2", ".02", ".21") +
			pick(r, "d", "v", "v", "s", "f", "f", "e", "E", "g", "G", "x", "X", "o", "b", "c", "q", "t", "T", "F", "%", "é", "") + pick(r, "", "\n")
		n := pick(r, 0, math.MinInt64, 0xd800, r.Int64()>>r.IntN(64), -r.Int64()>>r.IntN(64))
		x := pick(r, 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(), r.NormFloat64(), math.Ldexp(r.NormFloat64(), r.IntN(200)-100))
		handled += samePrints(t, format, n, x, pick(r, "", "a", "-günra", "世\xff\xe4\xb8界\"\n"))
	}
	if handled < 20000 {
		t.Errorf("only %d prints were handled", handled)
	}
}

func FuzzPrints(f *testing.F) {
	for _, format := range []string{"%d", "%-8s|", "%+08.2f%%", "%v %x"} {
		f.Add(format, int64(-42), 2.675, "günra")
	}
	f.Fuzz(func(t *testing.T, format string, n int64, x float64, s string) { samePrints(t, format, n, x, s) })
}

// In each row of the library's tables, the first string is a format, and an operand follows.
func TestLibrarysPrints(t *testing.T) {
	handled := 0
	for _, row := range goroot.Rows(t, "fmt/fmt_test.go") {
		if row[0].Kind() != constant.String {
			continue
		}
		for _, v := range row {
			n, x, s := int64(0), math.Inf(1), ""
			if v.Kind() == constant.String {
				s = constant.StringVal(v)
			} else if v = constant.ToFloat(v); v.Kind() == constant.Float {
				x, _ = constant.Float64Val(v)
				n = int64(x)
			}
			handled += samePrints(t, constant.StringVal(row[0]), n, x, s)
		}
	}
	if handled < 1000 {
		t.Errorf("only %d prints were handled", handled)
	}
}

var scanned = []any{0, int8(0), uint(0), uint16(0), 0.0, float32(0), ""}

// sameScan does what generated code does, with operands whose types are chosen by the digits of types.
// It reports whether that needed no library.
func sameScan(t *testing.T, text, format string, types uint64) bool {
	t.Helper()
	pieces, ok := SplitScan(format)
	if !ok {
		return false
	}
	in := Input{Rest: text}
	var got, want []any
	for i, p := range pieces {
		if in.Text(p.Text); i == len(pieces)-1 {
			break
		}
		typ := reflect.TypeOf(scanned[types%uint64(len(scanned))])
		types /= uint64(len(scanned))
		x := reflect.New(typ).Elem()
		switch v := p.Verb; {
		case x.CanInt() && v.Scans(Int):
			x.SetInt(in.Int(v, typ.Bits()))
		case x.CanUint() && v.Scans(Uint):
			x.SetUint(in.Uint(v, typ.Bits()))
		case x.CanFloat() && v.Scans(Float):
			x.SetFloat(in.Float(typ.Bits()))
		case x.Kind() == reflect.String && v.Scans(String):
			x.SetString(in.Word())
		default:
			return false
		}
		got, want = append(got, x.Interface()), append(want, reflect.New(typ).Interface())
	}
	if in.Odd {
		return false
	}
	check := func(n int, err error) {
		t.Helper()
		for i := range want {
			if x := reflect.ValueOf(want[i]).Elem(); fmt.Sprintf("%#v", x) != fmt.Sprintf("%#v", got[i]) {
				t.Fatalf("%q as %q: operand %d is %#v, want %#v", text, format, i, got[i], x)
			}
		}
		if n != len(got) || err != nil {
			t.Fatalf("%q as %q: got %v, want %d, %v", text, format, got, n, err)
		}
	}
	check(fmt.Sscanf(text, format, want...))
	if format == "%v%v" { // as the compiler spells these two
		check(fmt.Sscan(text, want...))
	} else if format == "%v%v\n" {
		check(fmt.Sscanln(text, want...))
	}
	return true
}

func TestRandomScans(t *testing.T) {
	r, handled := rand.New(rand.NewPCG(1, 1)), 0
	for range 150000 {
		format, text := "", ""
		for range 1 + r.IntN(2) {
			between := pick(r, "", " ", " ", ",", ", ", "  e ", "x", ".", "-")
			format += between + pick(r, "%v", "%v", "%v", "%d", "%d", "%2d", "%f", "%s")
			text += pick(r, between, between, between, between, between+" ", "\t", "\r\n", "\u00a0") + pick(r, "", "", "", "-", "+") +
				pick(r, "0", "7", "12", "300", "017", "99999999999999999999", "1.5", ".5", "5.", "1e3", "1e99", "gün", "nan", "") +
				pick(r, "", "", "", "", "", "", "", "_1", "x1", "b", "e", "E-", "p2", "\xff", "\u2003", "\x00")
		}
		if r.IntN(4) == 0 {
			format = "%v%v"
		}
		if sameScan(t, text+pick(r, "", "", " ", "\n", " \r\n", " 1"), format+pick(r, "", "", "\n", ";"), r.Uint64()) {
			handled++
		}
	}
	if handled < 5000 {
		t.Errorf("only %d scans were handled", handled)
	}
}

func FuzzScans(f *testing.F) {
	f.Add("12, -3.5e2 gün", "%d, %f %s\n", uint64(4*7+6*49))
	f.Add("20160801", "%4d%2d%2d", uint64(0))
	f.Add("1 2\n", "%v%v\n", uint64(0))
	f.Fuzz(func(t *testing.T, text, format string, types uint64) { sameScan(t, text, format, types) })
}

// The library's tables have formats before texts, and texts alone.
func TestLibrarysScans(t *testing.T) {
	handled := 0
	for _, row := range goroot.Rows(t, "fmt/scan_test.go") {
		words := []string{"%v"}
		for _, v := range row {
			if v.Kind() == constant.String {
				words = append(words, constant.StringVal(v))
			}
		}
		for _, format := range words {
			for _, text := range words {
				for types := range uint64(len(scanned) * len(scanned)) {
					if sameScan(t, text, format, types) {
						handled++
					}
				}
			}
		}
	}
	if handled < 1000 {
		t.Errorf("only %d scans were handled", handled)
	}
}
