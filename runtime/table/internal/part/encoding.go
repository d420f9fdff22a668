package part

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// Mark is the byte-order mark in UTF-8.
const Mark = "\ufeff"

// Decode makes the content UTF-8 with no byte-order mark. A mark overrides the
// named encoding, which may be empty.
func (f *File) Decode(encoding string) error {
	if err := f.refuseForeign(); err != nil {
		return err
	}
	head, _ := f.Head(sniffSize)
	switch {
	case bytes.HasPrefix(head, []byte(Mark)):
		f.Discard(len(Mark))
		encoding = "utf-8"
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		f.Discard(2)
		encoding = "utf-16le"
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		f.Discard(2)
		encoding = "utf-16be"
	case encoding != "" || len(head) < 4:
	case head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0:
		encoding = "utf-16le"
	case head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0:
		encoding = "utf-16be"
	}

	var convert converter
	switch encoding {
	case "", "utf-8":
		return nil
	case "utf-16le":
		convert = fromUTF16(0, 1)
	case "utf-16be":
		convert = fromUTF16(1, 0)
	default:
		high, ok := codePages[encoding]
		if !ok {
			return fmt.Errorf("unknown encoding %q", encoding)
		}
		if head, _ := f.Head(transcodeSize); clearlyUTF8(head[:min(len(head), transcodeSize)]) {
			return fmt.Errorf("the file is UTF-8, but the description says encoding: %s; remove that key, or save the file with a byte-order mark", encoding)
		}
		convert = fromCodePage([]rune(high))
	}
	f.replace(&transcoder{in: f.stream(), convert: convert})
	return nil
}

// clearlyUTF8 reports whether text has characters beyond ASCII, all of them
// well formed, which hardly happens by chance. The last may be cut short.
func clearlyUTF8(text []byte) bool {
	wide := false
	for utf8.FullRune(text) {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			return false
		}
		wide = wide || size > 1
		text = text[size:]
	}
	return wide
}

// A converter appends to dst the whole characters that start src, and says how
// many bytes they took.
type converter func(dst, src []byte) ([]byte, int, error)

var errUTF16 = errors.New("it is not well-formed UTF-16")

// fromUTF16 takes the places of a unit's low and high bytes.
func fromUTF16(low, high int) converter {
	return func(dst, src []byte) ([]byte, int, error) {
		at := 0
		for ; at+2 <= len(src); at += 2 {
			r := rune(src[at+low]) | rune(src[at+high])<<8
			if utf16.IsSurrogate(r) {
				if at+4 > len(src) {
					break
				}
				at += 2
				if r = utf16.DecodeRune(r, rune(src[at+low])|rune(src[at+high])<<8); r == utf8.RuneError {
					return dst, at, errUTF16
				}
			}
			dst = utf8.AppendRune(dst, r)
		}
		return dst, at, nil
	}
}

// fromCodePage takes the characters from 0x80 on. Bytes beyond them are Latin-1.
func fromCodePage(high []rune) converter {
	return func(dst, src []byte) ([]byte, int, error) {
		for _, c := range src {
			r := rune(c)
			if i := int(c) - utf8.RuneSelf; i >= 0 && i < len(high) {
				r = high[i]
			}
			dst = utf8.AppendRune(dst, r)
		}
		return dst, len(src), nil
	}
}

const transcodeSize = 64 << 10

// A transcoder reads another encoding as UTF-8.
type transcoder struct {
	in      io.Reader
	convert converter
	raw     []byte // not yet converted
	text    []byte
	at      int // in text
	err     error
}

func (t *transcoder) Read(p []byte) (int, error) {
	for t.at == len(t.text) {
		if t.err != nil {
			return 0, t.err
		}
		t.raw, t.err = fill(t.raw, transcodeSize, t.in, nil)
		text, used, err := t.convert(t.text[:0], t.raw)
		t.text, t.at = text, 0
		t.raw = t.raw[:copy(t.raw, t.raw[used:])]
		if err != nil {
			t.err = err
		} else if t.err == io.EOF && len(t.raw) > 0 {
			t.err = io.ErrUnexpectedEOF
		}
	}
	n := copy(p, t.text[t.at:])
	t.at += n
	return n, nil
}
