package scan

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/stage"
)

func showValue(decode func(any) error, typed bool) (string, error) {
	var target any = new(any)
	if typed {
		target = new(struct{ A, B any })
	}
	err := decode(target)
	if v, ok := target.(*any); ok {
		target = *v
	}
	return fmt.Sprintf("%#v", target), err
}

func showError(err error) string {
	switch err := err.(type) {
	case *json.SyntaxError:
		return fmt.Sprint(err, err.Offset)
	case *json.UnmarshalTypeError:
		return fmt.Sprint(err, err.Offset)
	}
	return fmt.Sprint(err)
}

// jsonScript is a Decode loop that skips values of the wrong type.
func jsonScript(o decoding, typed bool) script {
	over := func(d *json.Decoder) loop {
		if o.numbers {
			UseNumber(d)
		}
		if o.strict {
			DisallowUnknownFields(d)
		}
		if o.array {
			Token(d)
		}
		failed := false
		return loop{
			read: func() (string, bool) {
				if failed || o.peeks && !More(d) {
					token, err := Token(d)
					return fmt.Sprint(token, showError(err)), false
				}
				before := InputOffset(d)
				row, err := showValue(func(v any) error { return Decode(d, v) }, typed)
				if err == nil {
					return row, true
				}
				failed = InputOffset(d) <= before+1
				return row + showError(err), !failed
			},
			state: func() string { return fmt.Sprint(InputOffset(d)) },
		}
	}
	return script{
		func(r io.Reader) loop { return over(json.NewDecoder(r)) },
		func(r io.Reader) (loop, func(*stage.Ordered[string]) *stage.Run) {
			d := NewDecoder(r)
			return over(d), starter(DecodeRows, d, func(rows *Values) (string, bool) {
				row, err := showValue(rows.Decode, typed)
				return row, err == nil
			})
		},
	}
}

func TestValuesAtEveryBoundary(t *testing.T) {
	const pretty = "{\n \"A\": [\n  {\"B\": \"}\\\"\"},\n  {}\n ]\n}"
	for data, o := range map[string]decoding{
		`{"A":1}` + "\n" + `{"A":2} [3]4 "five" {"A":6}` + "\n" + `{"A":x}`: {},
		// What lies between the first values is later found within others, and within a string.
		`[{"A":1},{"A":2},{"A":3},{"A":4},{"A":[{"A":5},{"A":6},{"A":7}]},{"A":8},{"A":[{},{"A":9}]},{"A":10}]`: {array: true, peeks: true},
		`[1] [2] [3] [4] [5] ["] [6] [7"] [8] ["] [","] ["] [9] [10]`:                                           {},
		pretty + "\n" + pretty + "\n" + pretty + "\n{":                                                          {peeks: true},
		`[{"A":1},{"A":2} , null, {"A":3}] 7`:                                                                   {array: true, peeks: true},
		"[" + pretty + ",\n" + pretty + ",\n" + pretty + " {}]":                                                 {array: true, peeks: true},
	} {
		if everyBoundary(t, jsonScript(o, false), data) == 0 {
			t.Errorf("nothing of %q was read ahead", data)
		}
	}
}

func randomJSON(random *rand.Rand, array bool) string {
	var text strings.Builder
	separator, damage := "", pick(random, 10, 100, 10000)
	if array {
		text.WriteString("[")
		separator = ","
	}
	for size := randomSize(random); ; {
		text.WriteString(pick(random, `{"A":1}`, `{"A":{"B":[1.50,{}]}}`, `{"B":"]}\\"}`, `{"A":"\"{\\\"["}`, "{\n\"C\": null\n}",
			`{}`, `[]`, `[[1],2]`, `"s\""`, "12 ", "null"))
		if random.IntN(damage) == 0 {
			text.WriteString(pick(random, "x", ",", "}", "]", "{", `"`, `\`, ":", ",tx", "\x00"))
		}
		if text.WriteString(pick(random, "", "", " ", "\n")); text.Len() >= size {
			return text.String() + pick(random, "]", "]\n1 x", "] 1e999", "")
		}
		text.WriteString(separator + pick(random, "", " ", "\r\n"))
	}
}

func randomDecoding(random *rand.Rand) decoding {
	one := func(in int) bool { return random.IntN(in) == 0 }
	o := decoding{numbers: one(3), strict: one(3), array: one(2)}
	o.peeks = o.array && !one(8) || one(2)
	return o
}

func TestRandomValues(t *testing.T) {
	randomTrials(t, 2000, func(random *rand.Rand) (script, string) {
		o := randomDecoding(random)
		return jsonScript(o, random.IntN(3) == 0), randomJSON(random, o.array)
	})
}

func FuzzValues(f *testing.F) {
	f.Add(`[{"A":1},{"B":"\"]"} ,2,{}]`, uint8(9), uint64(1), uint8(0))
	f.Fuzz(func(t *testing.T, data string, chunk uint8, seed uint64, input uint8) {
		s := jsonScript(randomDecoding(rand.New(rand.NewPCG(seed, 0))), seed%2 == 0)
		trial{chunk: 1 + int(chunk)}.compare(t, s, data, inMemory[int(input)%len(inMemory)])
	})
}
