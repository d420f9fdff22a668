package jsoncodec

import (
	"encoding/json"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// Decode is [json.Decoder.Decode]. The standard decoder does all the reading, so its input sees the same calls.
// An array or an object that is wholly in its buffer is decoded from there, and it is then moved past that.
func Decode(d *json.Decoder, v any, o Options) error {
	if !seesDecoders || d == nil {
		return d.Decode(v)
	}
	p, target := planOf(v, o)
	if p == nil {
		return d.Decode(v)
	}
	set, text := switchesOf(d), buffered(d)
	if first := syntax.Peek(text, syntax.Space(text, 0)); first == '{' || first == '[' {
		if end := p.merge(text, target, o, set, true); end != odd {
			p.note(true)
			consume(d, text, end)
			return nil
		}
	}
	return decodeRead(d, v, func(text string) bool { return p.note(p.merge(text, target, o, set, false) != odd) })
}

// pastComma returns what follows the comma at the start of s, or nothing if there is none.
func pastComma(s string) string {
	if at := syntax.Space(s, 0); syntax.Peek(s, at) == ',' {
		return s[at+1:]
	}
	return ""
}

// Decode is the function [Decode] with these options.
func (o Options) Decode(d *json.Decoder, v any) error { return Decode(d, v, o) }

// A Row is a value that a stage has cut from a decoder's input.
type Row interface {
	// Value returns its text, and the decoder's options.
	Value() (text string, numbers, strict bool)
	// Decode has the library decode it.
	Decode(target any) error
}

// DecodeRow is [Row.Decode].
func DecodeRow(row Row, v any, o Options) error {
	if text, numbers, strict := row.Value(); tryAny(text, v, o, switches{numberForm(one(numbers)), strict}) {
		return nil
	}
	return row.Decode(v)
}

// DecodeRowNew is [DecodeRow] for a target like that of [UnmarshalNew].
func DecodeRowNew[T any](row Row, v *T, o Options) error {
	if text, numbers, strict := row.Value(); tryNew(text, v, o, switches{numberForm(one(numbers)), strict}) {
		return nil
	}
	return aside(v, o, row.Decode)
}
