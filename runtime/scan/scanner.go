package scan

import (
	"bufio"
	"io"
	"reflect"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

type scannerFields struct {
	r            io.Reader
	split        bufio.SplitFunc
	maxTokenSize int
	token        []byte //lint:ignore U1000 it holds the place of the library's field
	buf          []byte
	start, end   int
	err          error
}

var fieldsOfScanner = imitate.Mirror[scannerFields, bufio.Scanner]()

var spareLines reuse.Pool

// ScanRows returns the tokens that are left as a source, or nil if the split
// function is neither [bufio.ScanLines] nor [bufio.ScanWords].
func ScanRows(s *bufio.Scanner) source.Source[Lines] {
	follower := scanner{s, fieldsOfScanner(s)}
	if follower.scannerFields == nil {
		return nil
	}
	if _, known := follower.kind(); !known {
		return nil
	}
	return newRows[Lines](follower, insertTape(&follower.r), &spareLines)
}

type scanner struct {
	*bufio.Scanner
	*scannerFields
}

var scanLines, scanWords = reflect.ValueOf(bufio.ScanLines).Pointer(), reflect.ValueOf(bufio.ScanWords).Pointer()

func (s scanner) kind() (k kind, known bool) {
	code := reflect.ValueOf(s.split).Pointer()
	if code == scanWords {
		return words, true
	}
	return trimmedLines, code == scanLines
}

// leastLimit leaves alone a buffer too small for a wide space.
const leastLimit = 4

func (s scanner) format() (format, bool) {
	kind, known := s.kind()
	limit := max(len(s.buf), s.maxTokenSize)
	return format{kind: kind, delim: '\n', limit: limit}, known && s.err == nil && limit >= leastLimit
}

func (s scanner) unread() []byte { return s.buf[s.start:s.end] }

func (s scanner) replay(int64, int) {
	s.start, s.end = 0, 0
	s.Scan()
}
