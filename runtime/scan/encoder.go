package scan

import (
	"encoding/json"
	"io"
)

// An encoder is what a stage must know of a [json.Encoder] to encode its values ahead.
// It also stands between that and its output.
type encoder struct {
	format Format
	w      io.Writer
	err    error // of the first write that failed, after which a standard encoder makes no more
}

func (e *encoder) Write(p []byte) (n int, err error) {
	if e.err == nil {
		n, e.err = e.w.Write(p)
	}
	return n, e.err
}

var encoders companions[json.Encoder, encoder]

// NewEncoder is [json.NewEncoder].
func NewEncoder(w io.Writer) *json.Encoder {
	e := &encoder{w: w}
	return encoders.add(json.NewEncoder(e), e)
}

// SetIndent is [json.Encoder.SetIndent].
func SetIndent(standard *json.Encoder, prefix, indent string) {
	if e := encoders.of(standard); e != nil {
		e.format.prefix, e.format.indent = prefix, indent
	}
	standard.SetIndent(prefix, indent)
}

// SetEscapeHTML is [json.Encoder.SetEscapeHTML].
func SetEscapeHTML(standard *json.Encoder, on bool) {
	if e := encoders.of(standard); e != nil {
		e.format.keepsHTML = !on
	}
	standard.SetEscapeHTML(on)
}

// WriteEncoded is [json.Encoder.Encode] for a value that has been encoded in the format that [FormatOf] gave.
func WriteEncoded(standard *json.Encoder, line []byte) error {
	_, err := encoders.of(standard).Write(line)
	if err != nil {
		_ = standard.Encode(0) // It must meet the error too, and then writes nothing.
	}
	return err
}

// A Format holds an encoder's options.
type Format struct {
	prefix, indent string
	keepsHTML      bool
}

// FormatOf returns the options that an encoder has now. Unless [NewEncoder] made that, it
// panics, which leaves the loop to the script.
func FormatOf(standard *json.Encoder) Format { return encoders.of(standard).format }

// EncodeAhead returns what an encoder with the format writes for v. If v cannot be encoded it
// panics, which leaves the row to the script.
func EncodeAhead(f Format, v any) []byte {
	var line collector
	e := json.NewEncoder(&line)
	e.SetIndent(f.prefix, f.indent)
	e.SetEscapeHTML(!f.keepsHTML)
	if err := e.Encode(v); err != nil {
		panic(err)
	}
	return line
}

type collector []byte

func (c *collector) Write(p []byte) (int, error) {
	*c = append(*c, p...)
	return len(p), nil
}
