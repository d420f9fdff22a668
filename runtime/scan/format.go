package scan

import (
	"slices"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// A format is all that decides how bytes are cut into rows. Chunks are good
// only while the reader's format is the one that they were cut with.
type format struct {
	kind  kind
	delim byte // the last byte of a row, unless rows are words or values
	limit int  // the most bytes that a row and its end may have
	csv   dialect
	json  decoding
}

type kind uint8

const (
	trimmedLines kind = iota // without their line ends
	wholeLines               // with their delimiter
	words
	records
	values
)

// dialect is the options of a csv.Reader.
type dialect struct {
	comma, comment    rune
	fields            int
	lazy, trim, reuse bool
}

// decoding is the options and state of a json.Decoder.
type decoding struct {
	numbers, strict bool
	array           bool // the values are the elements of an array
	peeks           bool // the script calls More before each Decode
}

// cut returns the first boundary in data, or -1. A boundary is a guess at a
// row's start that depends only on the byte before it. It is exact for lines
// and words. Values have none, and are left to the cutter.
func (f *format) cut(data []byte) int {
	if f.kind != words {
		return indexAfter(data, f.delim)
	}
	for i, c := range data {
		if isBlank(c) {
			return i + 1
		}
	}
	return -1
}

// mayHoldRow reports whether the standard reader might make something of text
// that has no boundary, without waiting for more. The text has the given
// length, and begins with head.
func (f *format) mayHoldRow(head []byte, length int64) bool {
	switch {
	case length >= int64(min(f.limit, longestRow)):
		return true
	case f.kind == words:
		return int64(len(head)) < length || slices.ContainsFunc(head, func(c byte) bool { return c >= utf8.RuneSelf })
	case f.kind == values:
		return int64(syntax.Space(view(head), 0)) < length
	}
	return false
}

func isBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
