package scan

import (
	"encoding/json"
	"io"
)

// An Encoder is a [json.Encoder] whose values can be encoded ahead, on any core.
type Encoder struct {
	standard *json.Encoder
	out      *output
	format   Format
}

// An output remembers its first error, as a standard encoder does.
type output struct {
	w   io.Writer
	err error
}

func (o *output) Write(p []byte) (n int, err error) {
	n, o.err = o.w.Write(p)
	return n, o.err
}

// NewEncoder is [json.NewEncoder].
func NewEncoder(w io.Writer) *Encoder {
	out := &output{w: w}
	return &Encoder{standard: json.NewEncoder(out), out: out}
}

// Encode is [json.Encoder.Encode], except that it writes an [Encoded] as it is.
func (e *Encoder) Encode(v any) error {
	line, ahead := v.(Encoded)
	if !ahead && e.out.err == nil {
		return e.standard.Encode(v)
	}
	if e.out.err == nil {
		e.out.Write(line)
	}
	return e.out.err
}

// SetIndent is [json.Encoder.SetIndent].
func (e *Encoder) SetIndent(prefix, indent string) {
	e.format.prefix, e.format.indent = prefix, indent
	e.standard.SetIndent(prefix, indent)
}

// SetEscapeHTML is [json.Encoder.SetEscapeHTML].
func (e *Encoder) SetEscapeHTML(on bool) {
	e.format.keepsHTML = !on
	e.standard.SetEscapeHTML(on)
}

// A Format holds an encoder's options.
type Format struct {
	prefix, indent string
	keepsHTML      bool
}

// FormatOf returns the options that e has now.
func FormatOf(e *Encoder) Format { return e.format }

// Encoded holds the bytes that an encoder writes for one value.
type Encoded []byte

// Encode returns what an encoder with the format writes for v. If v cannot be encoded it panics,
// which leaves the row to the script.
func (f Format) Encode(v any) Encoded {
	var line collector
	e := json.NewEncoder(&line)
	e.SetIndent(f.prefix, f.indent)
	e.SetEscapeHTML(!f.keepsHTML)
	if err := e.Encode(v); err != nil {
		panic(err)
	}
	return Encoded(line)
}

type collector []byte

func (c *collector) Write(p []byte) (int, error) {
	*c = append(*c, p...)
	return len(p), nil
}
