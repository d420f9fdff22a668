package scan

import "unicode/utf8"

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

// A boundary is a guess at a row's start that needs only the bytes near it.
// It is exact for lines and words. cut returns the first boundary in data, or
// -1; a boundary is never 0, and depends on at most reach bytes before it.
func (f *format) cut(data []byte) int {
	switch f.kind {
	case words:
		for i, c := range data {
			if isBlank(c) {
				return i + 1
			}
		}
		return -1
	case values:
		return cutValues(data)
	}
	return indexAfter(data, f.delim)
}

// mayHoldRow reports whether the standard reader might make something of data,
// which has no boundary, without waiting for more.
func (f *format) mayHoldRow(data []byte) bool {
	switch f.kind {
	case words:
		for _, c := range data {
			if c >= utf8.RuneSelf {
				return true
			}
		}
	case values:
		return len(data) > 0
	}
	return len(data) >= f.limit
}

func isBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
