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
	settings, text := settingsOf(d), buffered(d)
	if first := syntax.Peek(text, syntax.Space(text, 0)); first == '{' || first == '[' {
		if end := p.merge(text, target, o, settings, true); end != odd {
			p.note(true)
			consume(d, text, end)
			return nil
		}
	}
	return decodeRead(d, v, func(text string) bool { return p.note(p.merge(text, target, o, settings, false) != odd) })
}

// pastComma returns what follows the comma at the start of s, or nothing if there is none.
func pastComma(s string) string {
	if at := syntax.Space(s, 0); syntax.Peek(s, at) == ',' {
		return s[at+1:]
	}
	return ""
}
