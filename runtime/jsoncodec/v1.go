//go:build !goexperiment.jsonv2

package jsoncodec

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// This file has what depends on the insides of encoding/json when that is not built on its v2.

var newDecodingMethods, newEncodingMethods []reflect.Type

const noV2 = "jsoncodec: the program was not built with encoding/json/v2"

func unmarshalV2([]byte, any) error { panic(noV2) }
func validV2(string) bool           { panic(noV2) }

var (
	bufferOf     = imitate.Field[[]byte, json.Decoder]("buf")
	positionOf   = imitate.Field[int, json.Decoder]("scanp")
	countOf      = imitate.Field[int64, json.Decoder]("scan", "bytes")
	failureOf    = imitate.Field[error, json.Decoder]("err")
	tokenStateOf = imitate.Field[int, json.Decoder]("tokenState")
	lastValueOf  = imitate.Field[[]byte, json.Decoder]("d", "data")
	numbersOf    = imitate.Field[bool, json.Decoder]("d", "useNumber")
	strictOf     = imitate.Field[bool, json.Decoder]("d", "disallowUnknownFields")
	escapesOf    = imitate.Field[bool, json.Encoder]("escapeHTML")

	seesDecoders = func(d *json.Decoder) bool {
		return bufferOf(d) != nil && positionOf(d) != nil && countOf(d) != nil && failureOf(d) != nil &&
			tokenStateOf(d) != nil && lastValueOf(d) != nil && numbersOf(d) != nil && strictOf(d) != nil
	}(new(json.Decoder))
)

// The first of the values of a decoder's tokenState.
const (
	atTopLevel = iota
	atFirstElement
	atElement
	atComma
)

func switchesOf(d *json.Decoder) switches {
	return switches{numbers: numberForm(one(*numbersOf(d))), strict: *strictOf(d)}
}

// buffered returns the decoder's unread bytes from where it would begin to scan its next value, if that is plain to see.
func buffered(d *json.Decoder) string {
	unread := view((*bufferOf(d))[*positionOf(d):])
	switch state := *tokenStateOf(d); {
	case *failureOf(d) != nil || state > atComma:
		return ""
	case state == atComma:
		return pastComma(unread)
	}
	return unread
}

// consume moves the decoder over the first n bytes of what buffered gave, which hold an array or an object.
func consume(d *json.Decoder, text string, n int) {
	*positionOf(d) = len(*bufferOf(d)) - len(text) + n
	*countOf(d) += int64(n)
	if *tokenStateOf(d) != atTopLevel {
		*tokenStateOf(d) = atComma
	}
}

// decodeRead lets the decoder read its next value, which it does before it finds that it has no target.
func decodeRead(d *json.Decoder, v any, try func(string) bool) error {
	*lastValueOf(d) = nil
	var none any
	if err := d.Decode(none); *lastValueOf(d) == nil {
		return err
	}
	text, set := *lastValueOf(d), switchesOf(d)
	if try(view(text)) {
		return nil
	}
	return set.newDecoder(bytes.NewReader(text)).Decode(v)
}

func escapesHTML(e *json.Encoder) (escapes, known bool) {
	p := escapesOf(e)
	return p != nil && *p, p != nil
}
