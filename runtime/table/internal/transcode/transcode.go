// Package transcode takes a file of text, and gives it as UTF-8 with no
// byte-order mark. It is apart from package part so that only the formats for
// text need golang.org/x/text.
package transcode

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// An Encoding reads its own text as UTF-8. Nil stands for UTF-8 itself.
type Encoding func(io.Reader) io.Reader

// Apply makes the content of f UTF-8. A byte-order mark overrides the encoding.
// UTF-8 is left as it is, so that it can still be read by byte range.
func Apply(f *part.File, e Encoding) error {
	if err := f.RefuseForeign(); err != nil {
		return err
	}
	switch head, _ := f.Head(len(part.Mark)); {
	case bytes.HasPrefix(head, []byte(part.Mark)):
		f.Discard(len(part.Mark))
		e = nil
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		f.Discard(2)
		e = From(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16")
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		f.Discard(2)
		e = From(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "UTF-16")
	}
	if e != nil {
		f.Filter(e)
	}
	return nil
}

// From returns an encoding that refuses bytes with no meaning, for which the
// library's decoders put U+FFFD without a word.
func From(e encoding.Encoding, name string) Encoding {
	// Encoding it twice leaves out a byte-order mark. Both fail if e lacks the character.
	once, _ := e.NewEncoder().Bytes(replacement)
	twice, _ := e.NewEncoder().Bytes(bytes.Repeat(replacement, 2))
	invalid := errors.New("it is not " + name + " here; correct the text, or encoding in the description")
	return func(in io.Reader) io.Reader {
		return transform.NewReader(bufio.NewReaderSize(in, 64<<10), strict{e.NewDecoder(), twice[len(once):], invalid})
	}
}

var replacement = []byte("\ufffd")

type strict struct {
	transform.Transformer
	genuine []byte // U+FFFD in the encoding, if that has it
	invalid error
}

func (s strict) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = s.Transformer.Transform(dst, src, atEOF)
	if at := bytes.Index(dst[:nDst], replacement); at >= 0 && (len(s.genuine) == 0 || !bytes.Contains(src[:nSrc], s.genuine)) {
		return at, nSrc, s.invalid
	}
	return nDst, nSrc, err
}
