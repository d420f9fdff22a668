package scan

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A decoder is what a stage must know of a [json.Decoder] to read its values ahead,
// which it can if they stand at the top level or in an array there that Token has
// opened. The functions below keep it up to date, in place of the methods.
type decoder struct {
	tape     tape
	options  decoding
	buffered bytes.Buffer

	peeked  bool // More has been called since the last value
	settled bool // a value has been decoded since the last token
	stopped bool // the rest is the standard decoder's

	// A standard decoder has two positions: its input offset, and the count
	// of bytes that its scanner has seen, which leaves out those that Token and
	// More skip. Syntax errors carry one or the other; with imitate.JSONv2,
	// always the first.
	counted               int64
	offsetBase, countBase int64 // where the present standard decoder began
	mended                error // the last error whose offset was corrected
}

var decoders companions[json.Decoder, decoder]

// NewDecoder is [json.NewDecoder].
func NewDecoder(r io.Reader) *json.Decoder {
	d := &decoder{tape: tape{r: r}}
	return decoders.add(json.NewDecoder(&d.tape), d)
}

// UseNumber is [json.Decoder.UseNumber].
func UseNumber(standard *json.Decoder) {
	if d := decoders.of(standard); d != nil {
		d.options.numbers = true
	}
	standard.UseNumber()
}

// DisallowUnknownFields is [json.Decoder.DisallowUnknownFields].
func DisallowUnknownFields(standard *json.Decoder) {
	if d := decoders.of(standard); d != nil {
		d.options.strict = true
	}
	standard.DisallowUnknownFields()
}

// InputOffset is [json.Decoder.InputOffset].
func InputOffset(standard *json.Decoder) int64 {
	if d := decoders.of(standard); d != nil {
		return d.offsetBase + standard.InputOffset()
	}
	return standard.InputOffset()
}

// More is [json.Decoder.More].
func More(standard *json.Decoder) bool {
	if d := decoders.of(standard); d != nil {
		d.peeked = true
	}
	return standard.More()
}

// Decode is [json.Decoder.Decode].
func Decode(standard *json.Decoder, v any) error {
	return DecodeWith(standard, v, (*json.Decoder).Decode)
}

// DecodeWith is [Decode] by a function that does just what the method does.
func DecodeWith(standard *json.Decoder, v any, decode func(*json.Decoder, any) error) error {
	d := decoders.of(standard)
	if d == nil {
		return decode(standard, v)
	}
	from := standard.InputOffset()
	if d.options.array && d.settled {
		from++ // the comma
	}
	err := decode(standard, v)
	length := standard.InputOffset() - from
	d.counted += length
	d.stopped = d.stopped || length <= 0 || d.options.array && !d.peeked
	d.options.peeks, d.peeked, d.settled = d.peeked, false, true
	// With a value consumed, a syntax error is from the target's own method.
	if syntax, ok := err.(*json.SyntaxError); ok && length <= 0 {
		d.mend(syntax, strings.HasPrefix(syntax.Error(), "invalid character"))
	}
	return err
}

// Token is [json.Decoder.Token].
func Token(standard *json.Decoder) (json.Token, error) {
	token, err := standard.Token()
	d := decoders.of(standard)
	if d == nil {
		return token, err
	}
	d.stopped = d.stopped || d.options.array || token != json.Delim('[')
	d.options.array, d.peeked, d.settled = !d.stopped, false, false
	if syntax, ok := err.(*json.SyntaxError); ok {
		d.mend(syntax, isScannerError(syntax.Error()))
	} else if overflow, ok := err.(*json.UnmarshalTypeError); ok && imitate.JSONv2 {
		overflow.Offset += d.offsetBase // Otherwise it counts from the number's start.
	}
	return token, err
}

// isScannerError tells, of Token's errors, those met within a number, string
// or literal from those about a token out of place.
func isScannerError(message string) bool {
	if character, ok := strings.CutSuffix(message, " looking for beginning of value"); ok {
		return !strings.ContainsAny(character, "]}:,")
	}
	return strings.Contains(message, "' in ")
}

// mend corrects an error's offset, once: the standard decoder may repeat it.
func (d *decoder) mend(err *json.SyntaxError, fromScanner bool) {
	switch {
	case d.mended == error(err):
	case imitate.JSONv2:
		d.mended = err
		err.Offset += d.offsetBase
	case fromScanner:
		d.mended = err
		err.Offset += d.countBase
	default:
		err.Offset += d.offsetBase
	}
}

var spareValues reuse.Pool

// DecodeRows returns the values that are left as a source, or nil unless [NewDecoder]
// made the decoder. In a loop that calls More, a commit belongs before that call.
func DecodeRows(standard *json.Decoder) source.Source[Values] {
	d := decoders.of(standard)
	if d == nil {
		return nil
	}
	return newRows[Values](valueReader{standard, d}, &d.tape, &spareValues)
}

type valueReader struct {
	standard *json.Decoder
	*decoder
}

// format leaves the first value to the script, to see how it is read.
func (d valueReader) format() (format, bool) {
	return format{kind: values, limit: unlimited, json: d.options}, d.settled && !d.peeked && !d.stopped
}

func (d valueReader) unread() []byte {
	d.buffered.Reset()
	_, _ = d.buffered.ReadFrom(d.standard.Buffered()) // from memory to memory
	return d.buffered.Bytes()
}

func (d valueReader) replay(skipped int64, counted int) {
	offset := InputOffset(d.standard) + skipped
	*d.standard = *d.options.decoder(&opening{&d.tape, d.options.array})
	if d.options.array {
		_, _ = d.standard.Token() // the bracket that opening gives
	}
	d.offsetBase, d.countBase = offset-d.standard.InputOffset(), d.counted+int64(counted)
	_ = d.standard.Decode(new(ignored)) // prepare has decoded it
	d.counted = d.countBase + InputOffset(d.standard) - offset
}

func (o decoding) decoder(r io.Reader) *json.Decoder {
	d := json.NewDecoder(r)
	if o.numbers {
		d.UseNumber()
	}
	if o.strict {
		d.DisallowUnknownFields()
	}
	return d
}

// An opening puts a new standard decoder inside an array, if due, before the tape.
type opening struct {
	tape *tape
	due  bool
}

func (o *opening) Read(p []byte) (int, error) {
	if o.due {
		o.due = false
		return copy(p, "["), nil
	}
	return o.tape.Read(p)
}
