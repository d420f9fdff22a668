package jsoncodec

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// A Format holds the options of a [json.Encoder].
type Format struct {
	prefix, indent string
	keepsHTML      bool
}

var (
	writerOf       = imitate.Field[io.Writer, json.Encoder]("w")
	writeFailureOf = imitate.Field[error, json.Encoder]("err")
	prefixOf       = imitate.Field[string, json.Encoder]("indentPrefix")
	indentOf       = imitate.Field[string, json.Encoder]("indentValue")

	seesEncoders = func(e *json.Encoder) bool {
		_, known := escapesHTML(e)
		return known && writerOf(e) != nil && writeFailureOf(e) != nil && prefixOf(e) != nil && indentOf(e) != nil
	}(json.NewEncoder(nil))
)

func formatOf(e *json.Encoder) (f Format, known bool) {
	if !seesEncoders || e == nil {
		return f, false
	}
	escapes, known := escapesHTML(e)
	return Format{*prefixOf(e), *indentOf(e), !escapes}, known
}

// tryAppend appends v, or returns nil if that is odd.
func tryAppend[T any](b []byte, f Format, v *T, mode Mode) []byte {
	p := planFor(reflect.TypeFor[T](), purpose{mode: encodes | mode})
	e := encoder{Format: f, purpose: p.purpose, indents: f.prefix != "" || f.indent != ""}
	if e.indents && strings.Trim(f.prefix, " \t")+strings.Trim(f.indent, " \t") != "" || !p.worthTrying() {
		return nil
	}
	b = e.value(b, p.node, unsafe.Pointer(v))
	p.note(b != nil)
	return b
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Marshal is [json.Marshal].
func Marshal[T any](v T) ([]byte, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	if b := tryAppend((*buffer)[:0], Format{}, &v, 0); b != nil {
		*buffer = b
		return bytes.Clone(b), nil
	}
	return json.Marshal(v)
}

// Encode is [json.Encoder.Encode].
func Encode[T any](e *json.Encoder, v T) error {
	if f, known := formatOf(e); known && *writeFailureOf(e) == nil {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		if b := tryAppend((*buffer)[:0], f, &v, 0); b != nil {
			*buffer = append(b, '\n')
			return WriteEncoded(e, *buffer)
		}
	}
	return e.Encode(v)
}

// FormatOf returns the options that an encoder has now. If they cannot be seen it panics, which leaves the loop to the script.
func FormatOf(e *json.Encoder) Format {
	f, known := formatOf(e)
	if !known {
		panic("jsoncodec: the encoder's options are not known")
	}
	return f
}

// AppendEncoded appends what an encoder with the format writes for v. If v cannot be encoded it panics, which leaves the
// row to the script. Like all that prepare calls, the methods of v must have no effects.
func AppendEncoded[T any](b []byte, f Format, v T) []byte {
	if line := tryAppend(b, f, &v, Methods); line != nil {
		return append(line, '\n')
	}
	line := bytes.NewBuffer(b)
	e := json.NewEncoder(line)
	e.SetIndent(f.prefix, f.indent)
	e.SetEscapeHTML(!f.keepsHTML)
	if err := e.Encode(v); err != nil {
		panic(err)
	}
	return line.Bytes()
}

// WriteEncoded is [json.Encoder.Encode] for a value that has been encoded in the format that [FormatOf] gave.
func WriteEncoded(e *json.Encoder, line []byte) error {
	return WriteEncodedBy(io.Writer.Write, e, line)
}

// WriteEncodedBy is [WriteEncoded] by a function that does what Write does. After one write has failed, an encoder makes no more.
func WriteEncodedBy(write func(io.Writer, []byte) (int, error), e *json.Encoder, line []byte) error {
	failure := writeFailureOf(e)
	if *failure == nil {
		_, *failure = write(*writerOf(e), line)
	}
	return *failure
}
