//go:build goexperiment.jsonv2

package jsoncodec

import (
	"encoding/json"
	"reflect"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// This file has what depends on the insides of encoding/json when that is built on its v2.

var (
	newDecodingMethods = []reflect.Type{reflect.TypeFor[v2Unmarshaler]()}
	newEncodingMethods = []reflect.Type{reflect.TypeFor[v2Marshaler]()}
)

func unmarshalV2(data []byte, v any) error { return v2Unmarshal(data, v) }
func validV2(s string) bool {
	return v2Value(unsafe.Slice(unsafe.StringData(s), len(s))).IsValid()
}

var (
	tokensOf         = imitate.Field[*v2Tokens, json.Decoder]("dec")
	decoderOptionsOf = imitate.Field[v2Options, json.Decoder]("opts")
	failureOf        = imitate.Field[error, json.Decoder]("err")
	peekedOf         = imitate.Field[bool, json.Decoder]("hadPeeked")
	endedOf          = imitate.Field[bool, json.Decoder]("hadEOF") // only from Go 1.27 on
	encoderOptionsOf = imitate.Field[v2Options, json.Encoder]("opts")

	seesDecoders = func(d *json.Decoder) bool {
		return tokensOf(d) != nil && decoderOptionsOf(d) != nil && failureOf(d) != nil && peekedOf(d) != nil
	}(new(json.Decoder))
)

func switchesOf(d *json.Decoder) switches {
	options := *decoderOptionsOf(d)
	if options == v2Defaults() {
		return switches{}
	}
	strict, _ := v2Option(options, v2RejectUnknown)
	return switches{numbers: asUnknown, strict: strict} // The option for numbers is private.
}

// buffered returns the decoder's unread bytes from where it would begin to scan its next value, if that is plain to see.
func buffered(d *json.Decoder) string {
	tokens := *tokensOf(d)
	if tokens == nil || *failureOf(d) != nil || tokens.StackDepth() > syntax.MaxDepth {
		return ""
	}
	switch inside, count := tokens.StackIndex(tokens.StackDepth()); {
	case inside == '{':
		return ""
	case inside == '[' && count > 0:
		return pastComma(view(tokens.UnreadBuffer()))
	}
	return view(tokens.UnreadBuffer())
}

// consume moves the decoder over the first n bytes of what buffered gave, which hold an array or an object.
func consume(d *json.Decoder, _ string, _ int) {
	_, _ = (*tokensOf(d)).ReadValue() // It is whole and well formed.
	*peekedOf(d) = false
	if ended := endedOf(d); ended != nil {
		*ended = false
	}
}

// decodeRead lets the decoder read its next value, and hand that to a method.
func decodeRead(d *json.Decoder, v any, try func(string) bool) error {
	var outcome error
	take := taker(func(text []byte) {
		if !try(view(text)) {
			outcome = v2Unmarshal(text, v, *decoderOptionsOf(d))
		}
	})
	if err := d.Decode(&take); err != nil {
		return err
	}
	return outcome
}

type taker func([]byte)

func (t *taker) UnmarshalJSON(text []byte) error {
	(*t)(text)
	return nil
}

func escapesHTML(e *json.Encoder) (escapes, known bool) {
	options := encoderOptionsOf(e)
	if options == nil || *options == nil {
		return false, false
	}
	escapes, _ = v2Option(*options, v2EscapeHTML)
	return escapes, true
}
