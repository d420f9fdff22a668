package jsoncodec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"math"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A tally counts how many of the values that the library accepted were ordinary, so that no test passes by leaving all to it.
type tally struct{ accepted, ordinary int }

func (n *tally) require(t *testing.T, percent int) {
	t.Helper()
	if t.Logf("%d of %d values were ordinary", n.ordinary, n.accepted); imitate.Allowed && (n.ordinary == 0 || n.ordinary*100 < n.accepted*percent) {
		t.Errorf("fewer than %d%% are", percent)
	}
}

// v2 is V2 where the library has that.
var v2 = V2 * Mode(one(imitate.JSONv2))

// forget makes the plans try every value again.
func forget(t reflect.Type, o Options) {
	planFor(t, o.purpose()).misses.Store(0)
	planFor(t, purpose{mode: encodes}).misses.Store(0)
	planFor(t, purpose{mode: encodes | Methods}).misses.Store(0)
}

// compareDecoding decodes the text both ways, into targets that fill has made alike.
func compareDecoding(t *testing.T, typ reflect.Type, text string, o Options, fill func(reflect.Value), n *tally) {
	t.Helper()
	want, got := reflect.New(typ), reflect.New(typ)
	fill(want)
	fill(got)
	forget(typ, o)
	data := []byte(text)
	wantErr, gotErr := unmarshal([]byte(text), want.Interface(), o), Unmarshal(data, got.Interface(), o)
	if !o.has(Views) {
		clear(data)
	}
	if w, g := describe(wantErr)+dump(want, o.Unused), describe(gotErr)+dump(got, o.Unused); w != g {
		t.Fatalf("%+v: %#q into %v:\n got %s\nwant %s", o, text, typ, g, w)
	}
	if wantErr == nil {
		n.accepted++
		n.ordinary += int(one(tryAny(text, reflect.New(typ).Interface(), o, switches{})))
	}
}

func checkDecoding(t *testing.T, seed uint64, n *tally) {
	c := newChooser(seed)
	typ := c.typ(0)
	for range 8 {
		o := Options{Unused: pick(c, []string{"", "", "F0 F3", "F1 F2 ID Kids"}), Mode: pick(c, []Mode{0, Views, Methods}) | pick(c, []Mode{0, 0, v2})}
		text, before, scrambling := c.damaged(c.space()+c.text(typ, 0)+c.space()), c.text(typ, 0), c.Uint64()
		compareDecoding(t, typ, text, o, func(reflect.Value) {}, n)
		compareDecoding(t, typ, text, Options{Mode: o.Mode &^ Views}, func(v reflect.Value) {
			_ = json.Unmarshal([]byte(before), v.Interface())
			newChooser(scrambling).scramble(v)
		}, new(tally))

		// A whole value gives the same, whatever the target held.
		fresh, used := reflect.New(typ), reflect.New(typ)
		if o.Mode = Whole; tryAny(text, fresh.Interface(), o, switches{}) {
			_ = json.Unmarshal([]byte(before), used.Interface())
			if err := json.Unmarshal([]byte(text), used.Interface()); err != nil || dump(used, o.Unused) != dump(fresh, o.Unused) {
				t.Fatalf("%#q is taken for a whole %v, but after %#q it gives %s, %v", text, typ, before, dump(used, o.Unused), err)
			}
		}
	}
}

// A trickle gives a few bytes at a time, now and then with an error, and records each call.
type trickle struct {
	chooser
	rest string
	log  *strings.Builder
}

func (r *trickle) Read(p []byte) (int, error) {
	fmt.Fprintln(r.log, "read", len(p))
	n := copy(p, r.rest[:min(len(r.rest), pick(r.chooser, []int{1, 30, 5000, 5000}))])
	if r.rest = r.rest[n:]; r.IntN(40) == 0 {
		return n, errors.New("broken")
	} else if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func checkStream(t *testing.T, seed uint64, _ *tally) {
	c := newChooser(seed)
	typ, frame := c.typ(0), pick(c, [][3]string{{"", "\n", ""}, {"[", ",", "]"}, {`{"a":[`, " , ", `],"b":1}`}, {`{"a":`, `,"b":`, "}"}})
	var values []string
	for range c.IntN(12) {
		values = append(values, c.text(typ, 0)+c.space())
	}
	text := c.damaged(frame[0] + strings.Join(values, frame[1]) + frame[2])
	run := func(decode func(*json.Decoder, any) error) string {
		c, log, target := newChooser(seed), new(strings.Builder), reflect.New(typ)
		d := switches{numbers: numberForm(c.IntN(3) / 2), strict: c.IntN(4) == 0}.newDecoder(&trickle{c, text, log})
		for step := range 24 {
			switch choice := c.IntN(12); {
			case choice == 0 || step < (len(frame[0])+1)/2-int(one(len(frame[0]) == 5)):
				token, err := d.Token()
				fmt.Fprintln(log, token, describe(err))
			case choice < 4:
				fmt.Fprintln(log, d.More())
			default:
				if choice > 5 {
					target = reflect.New(typ)
				}
				fmt.Fprintln(log, describe(decode(d, target.Interface())), dump(target, ""))
			}
			unread, _ := io.ReadAll(d.Buffered())
			fmt.Fprintln(log, d.InputOffset(), len(unread))
		}
		return log.String()
	}
	forget(typ, Options{})
	if want, got := run((*json.Decoder).Decode), run(func(d *json.Decoder, v any) error { return Decode(d, v, Options{}) }); got != want {
		t.Fatalf("%#q into %v:\ngot\n%s\nwant\n%s", text, typ, got, want)
	}
}

// A failingLog records each write, and fails only the third.
type failingLog struct{ writes []string }

func (l *failingLog) Write(p []byte) (int, error) {
	if l.writes = append(l.writes, string(p)); len(l.writes) == 3 {
		return 0, errors.New("full")
	}
	return len(p), nil
}

func compareEncoding(t *testing.T, v any, f Format, n *tally) {
	t.Helper()
	forget(reflect.TypeFor[any](), Options{})
	want, wantErr := json.Marshal(v)
	if got, err := Marshal(v); !bytes.Equal(got, want) || cap(got) != cap(want) || describe(err) != describe(wantErr) {
		t.Fatalf("%T:\n got %s, %v\nwant %s, %v", v, got, err, want, wantErr)
	}
	run := func(encode func(*json.Encoder, any) error) string {
		var log failingLog
		e := json.NewEncoder(&log)
		e.SetIndent(f.prefix, f.indent)
		e.SetEscapeHTML(!f.keepsHTML)
		return fmt.Sprint(describe(encode(e, v)), encode(e, 1), encode(e, 2), encode(e, 3), e.Encode(4), log.writes)
	}
	encoders := []func(*json.Encoder, any) error{Encode[any]}
	if wantErr == nil && imitate.Allowed {
		n.accepted++
		n.ordinary += int(one(tryAppend(nil, Format{}, &v, Methods) != nil))
		encoders = append(encoders, func(e *json.Encoder, v any) error {
			return WriteEncoded(e, AppendEncoded([]byte("x"), FormatOf(e), v)[1:])
		})
	}
	for _, encode := range encoders {
		if want, got := run((*json.Encoder).Encode), run(encode); got != want {
			t.Fatalf("%T with %+v:\n got %s\nwant %s", v, f, got, want)
		}
	}
}

func checkEncoding(t *testing.T, seed uint64, n *tally) {
	c := newChooser(seed)
	typ := c.typ(0)
	for range 6 {
		v := reflect.New(typ)
		if _ = json.Unmarshal([]byte(c.text(typ, 0)), v.Interface()); c.IntN(2) == 0 {
			c.scramble(v)
		}
		f := Format{pick(c, []string{"", "", "", " ", ">"}), pick(c, []string{"", "", "\t", "  "}), c.IntN(2) == 0}
		compareEncoding(t, pick(c, []reflect.Value{v, v.Elem()}).Interface(), f, n)
	}
}

func TestRandomTypesAndTexts(t *testing.T) {
	var decoded, encoded tally
	for seed := range uint64(700) {
		checkDecoding(t, seed, &decoded)
		checkStream(t, seed, nil)
		checkEncoding(t, seed, &encoded)
	}
	decoded.require(t, 40)
	encoded.require(t, 40)
}

func fuzzSeeds(f *testing.F, check func(*testing.T, uint64, *tally)) {
	f.Add(uint64(1 << 40))
	f.Fuzz(func(t *testing.T, seed uint64) { check(t, seed, new(tally)) })
}

func FuzzDecode(f *testing.F) { fuzzSeeds(f, checkDecoding) }
func FuzzStream(f *testing.F) { fuzzSeeds(f, checkStream) }
func FuzzEncode(f *testing.F) { fuzzSeeds(f, checkEncoding) }

func FuzzText(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, {"b": "c\u00e9"}], "when": "2024-02-29T12:00:00Z", "ok": true, "none": null}`)
	f.Fuzz(func(t *testing.T, text string) { checkText(t, text, new(tally)) })
}

// checkText decodes any text into the type that its own shape suggests and into others, and encodes the results and the text.
func checkText(t *testing.T, text string, n *tally) {
	var shape any
	types := []reflect.Type{reflect.TypeFor[any](), reflect.TypeFor[json.RawMessage](), reflect.TypeFor[Base]()}
	if json.Unmarshal([]byte(text), &shape) == nil {
		types = append(append([]reflect.Type{typeLike(shape, 0.0), typeLike(shape, 0), typeLike(shape, uint8(0))}, commonLeaves...), rareLeaves...)
	}
	for _, typ := range types {
		for _, o := range []Options{{}, {Unused: "F0 F2", Mode: Methods}, {Mode: v2}} {
			compareDecoding(t, typ, text, o, func(reflect.Value) {}, n)
		}
		if v := reflect.New(typ).Interface(); json.Unmarshal([]byte(text), v) == nil {
			compareEncoding(t, v, Format{indent: " "}, n)
		}
	}
	compareEncoding(t, text, Format{}, n)
}

func typeLike(v, number any) reflect.Type {
	switch v := v.(type) {
	case float64:
		return reflect.TypeOf(number)
	case string, bool:
		return reflect.TypeOf(v)
	case []any:
		return reflect.SliceOf(typeLike(append(v, nil)[0], number))
	case map[string]any:
		var fields []reflect.StructField
		for _, key := range slices.Sorted(maps.Keys(v)) {
			tag := reflect.StructTag("json:" + strconv.Quote(key))
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", len(fields)), Type: typeLike(v[key], number), Tag: tag})
		}
		return reflect.StructOf(fields)
	}
	return reflect.TypeFor[any]()
}

// TestLibraryTables takes the texts in the tables of the library's own tests, from the Go distribution.
func TestLibraryTables(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]bool{}
	for _, pattern := range []string{"*_test.go", "v2/arshal_test.go", "jsontext/decode_test.go"} {
		paths, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "encoding", "json", pattern))
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					text, _ := strconv.Unquote(literal.Value)
					texts[text] = true
				}
			}
		}
	}
	if len(texts) == 0 {
		t.Skip("this Go distribution has no tests")
	}
	var n tally
	for text := range texts {
		checkText(t, text, &n)
	}
	n.require(t, 60)
}

type event struct {
	TS     int64    `json:"ts"`
	User   string   `json:"user"`
	Action string   `json:"action"`
	Value  float64  `json:"value"`
	Tags   []string `json:"tags"`
}

var (
	line     = []byte(`{"ts":1700000000,"user":"u12345","action":"click","value":17.253,"tags":["alpha"]}`)
	forAhead = Options{Unused: "TS Tags", Mode: Views}
)

func TestRowsAllocateNothing(t *testing.T) {
	if !imitate.Allowed {
		t.Skip("the library runs")
	}
	text, buffer := string(line), make([]byte, 0, 200)
	allocations := testing.AllocsPerRun(10, func() {
		var e event
		var other struct {
			USER string
			When time.Time
		}
		if UnmarshalNew(line, &e, forAhead) != nil || UnmarshalNew(text, &other, forAhead) != nil || e.User != other.USER || e.Tags != nil {
			t.Errorf("got %v and %v", e.User+"", len(e.Tags))
		}
		buffer = AppendEncoded(buffer[:0], Format{}, e)
	})
	if want := `{"ts":0,"user":"u12345","action":"click","value":17.253,"tags":null}` + "\n"; allocations != 0 || string(buffer) != want {
		t.Errorf("%v allocations give %s", allocations, buffer)
	}
}

func TestOnlyTheTargetItselfHoldsViews(t *testing.T) {
	var e event
	data := bytes.Clone(line)
	err := UnmarshalNew(data, &e, Options{Mode: Views})
	if clear(data); err != nil || e.Tags[0] != "alpha" {
		t.Errorf("got %v, %v", e, err)
	}
}

func TestLongArraysOfRandomTypes(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers = 3 })()
	defer func(was int) { partBytes = was }(partBytes)
	for seed := range uint64(150) {
		c := newChooser(4*seed + 3)
		elem, separator := pick(c, []reflect.Type{c.typ(0), c.typ(0), reflect.TypeFor[tree](), reflect.TypeFor[any]()}), ","+c.space()
		// Few distinct texts make for a seam, and those that come late may have it inside them.
		texts := []string{c.text(elem, 0), c.text(elem, 3)}
		var items []string
		for i := range 10 + c.IntN(200) {
			if items = append(items, pick(c, texts)); i == 30 && c.IntN(2) == 0 {
				texts = append(texts, `{"v":1,"kids":[`+texts[0]+separator+texts[0]+separator+texts[1]+"]}")
			}
		}
		array := "[" + strings.Join(items, separator) + "]"
		partBytes = 20 + c.IntN(500)
		for _, o := range []Options{{}, {Mode: v2}} {
			compareDecoding(t, reflect.SliceOf(elem), c.damaged(array), o, func(reflect.Value) {}, new(tally))
		}
		compareDecoding(t, reflect.MapOf(commonLeaves[0], reflect.SliceOf(elem)), `{"a":`+array+`,"b":`+array+"}", Options{}, func(reflect.Value) {}, new(tally))
	}
}

func TestLongArrayIsDecodedInParts(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers = 2 })()
	text := "[" + strings.Repeat(string(line)+",\n", 20_000) + "{}]"
	var want, got []event
	if json.Unmarshal([]byte(text), &want) != nil || Unmarshal(text, &got, Options{}) != nil || !reflect.DeepEqual(got, want) || cap(got) != cap(want) {
		t.Errorf("got %d of %d, want %d of %d", len(got), cap(got), len(want), cap(want))
	}
	if cutOff := strings.TrimSuffix(text, "{}]"); describe(Unmarshal(cutOff, new([]event), Options{})) != describe(json.Unmarshal([]byte(cutOff), &got)) {
		t.Error("an array that ends after a comma has another error")
	}
	if !imitate.Allowed {
		return
	}
	d, taken, h := decoder{s: text, depth: 1}, 1000, header{}
	if end, more := d.inParts(planFor(reflect.TypeOf(got), purpose{}).node, 1, 1+taken*(len(line)+2), &h); more || end != len(text) || h.len != len(want)-taken {
		t.Errorf("the parts took %d elements, up to %d of %d", h.len, end, len(text))
	}
}

// A noisy counts the calls of its methods.
type noisy struct{ calls *int }

var unmarshalCalls int

func (n noisy) MarshalText() ([]byte, error) { *n.calls++; return nil, nil }
func (n *noisy) UnmarshalText([]byte) error  { unmarshalCalls++; return nil }

func TestMethodsAreCalledAsOftenAsByTheLibrary(t *testing.T) {
	var calls int
	if _, err := Marshal([]any{noisy{&calls}, math.NaN()}); err == nil || calls != 1 {
		t.Errorf("encoding made %d calls, and gave %v", calls, err)
	}
	unmarshalCalls = 0
	if err := Unmarshal(`["a", 1]`, new([]noisy), Options{}); err == nil || unmarshalCalls != 1 {
		t.Errorf("decoding made %d calls, and gave %v", unmarshalCalls, err)
	}
	if err := Unmarshal(`["a", "b"`, new([]noisy), Options{Mode: Methods}); err == nil || unmarshalCalls != 1 {
		t.Errorf("a text that is cut off made %d calls, and gave %v", unmarshalCalls-1, err)
	}
	if imitate.Allowed && !tryAny(`["a", "b"]`, new([]noisy), Options{Mode: Methods}, switches{}) {
		t.Error("methods with no effects are left to the library")
	}
}

func TestCyclesAndDepthAreTheLibrarys(t *testing.T) {
	cycle := &tree{}
	cycle.Kids = []*tree{cycle, cycle}
	compareEncoding(t, cycle, Format{}, new(tally))
	for _, depth := range []int{999, 1001, 10001} {
		text := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		compareDecoding(t, reflect.TypeFor[Base](), `{"x":`+text+"}", Options{}, func(reflect.Value) {}, new(tally))
		if want, got := json.Unmarshal([]byte(text), new(any)), Unmarshal(text, new(any), Options{}); describe(got) != describe(want) {
			t.Errorf("depth %d: got %v, want %v", depth, got, want)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for name, decode := range map[string]func(){
		"library": func() { _ = json.Unmarshal(line, new(event)) },
		"all":     func() { _ = Unmarshal(line, new(event), Options{}) },
		"ahead":   func() { _ = UnmarshalNew(line, new(event), forAhead) },
		"strange": func() { _ = UnmarshalNew(line, new(struct{ Value float64 }), forAhead) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				decode()
			}
		})
	}
}
