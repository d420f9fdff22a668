package scan

import (
	"bufio"
	"bytes"
	"io"
	"reflect"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A Scanner is a [bufio.Scanner] whose lines or words can be read ahead.
type Scanner struct {
	standard bufio.Scanner
	token    []byte
	*scanning
}

// scanning is apart from Scanner so that a Scanner can be copied.
type scanning struct {
	tape   tape
	split  bufio.SplitFunc // nil unless it is one that the cursor imitates
	kind   kind
	buffer []byte
	limit  int
	rest   []byte // what the last split left
	taken  int    // how much of rest has since been scanned
	direct bool   // lines may be taken from rest
	ended  bool   // the standard scanner will read no more
}

// NewScanner is [bufio.NewScanner].
func NewScanner(r io.Reader) *Scanner {
	s := &Scanner{scanning: &scanning{tape: tape{r: r}, limit: bufio.MaxScanTokenSize}}
	s.standard = *bufio.NewScanner(&s.tape)
	if imitate.Allowed {
		s.split = s.splitLines
		s.standard.Split(s.split)
	}
	return s
}

// Scan is [bufio.Scanner.Scan]. It takes whole lines straight from the standard
// scanner's buffer, which more than pays for keeping track of the position.
func (s *Scanner) Scan() bool {
	if c := s.scanning; c.direct {
		line := c.rest[c.taken:]
		if end := bytes.IndexByte(line, '\n'); end >= 0 {
			if c.taken += end + 1; end > 0 && line[end-1] == '\r' {
				end--
			}
			s.token = line[:end]
			return true
		}
	}
	s.direct = false
	ok := s.standard.Scan()
	s.token = s.standard.Bytes()
	return ok
}

// Text is [bufio.Scanner.Text].
func (s *Scanner) Text() string { return string(s.token) }

// Bytes is [bufio.Scanner.Bytes].
func (s *Scanner) Bytes() []byte { return s.token }

// Err is [bufio.Scanner.Err].
func (s *Scanner) Err() error { return s.standard.Err() }

// Buffer is [bufio.Scanner.Buffer].
func (s *Scanner) Buffer(buf []byte, limit int) {
	s.standard.Buffer(buf, limit)
	if s.scanning != nil {
		s.buffer, s.limit = buf, max(cap(buf), limit)
	}
}

// Split is [bufio.Scanner.Split].
func (s *Scanner) Split(split bufio.SplitFunc) {
	s.standard.Split(split)
	switch code := reflect.ValueOf(split).Pointer(); {
	case s.scanning == nil || !imitate.Allowed:
		return
	case code == reflect.ValueOf(bufio.ScanLines).Pointer():
		s.split, s.kind = s.splitLines, trimmedLines
	case code == reflect.ValueOf(bufio.ScanWords).Pointer():
		s.split, s.kind = s.splitWords, words
	default:
		s.split = nil
		return
	}
	s.standard.Split(s.split)
}

func (s *scanning) splitLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	advance, token, err = bufio.ScanLines(data[s.taken:], atEOF)
	advance += s.taken
	s.rest, s.taken, s.direct, s.ended = data[advance:], 0, token != nil, atEOF
	return advance, token, err
}

func (s *scanning) splitWords(data []byte, atEOF bool) (advance int, token []byte, err error) {
	for advance < len(data) && ' ' < data[advance] && data[advance] < firstSpaceLead {
		advance++
	}
	if advance > 0 && advance < len(data) && isBlank(data[advance]) {
		advance, token = advance+1, data[:advance]
	} else {
		advance, token, err = bufio.ScanWords(data, atEOF)
	}
	s.rest, s.ended = data[advance:], atEOF
	return advance, token, err
}

var spareLines sync.Pool

// Rows returns the tokens that are left as a source, or nil if the split
// function is neither [bufio.ScanLines] nor [bufio.ScanWords].
func (s *Scanner) Rows() source.Source[Lines] {
	if s.scanning == nil || s.split == nil {
		return nil
	}
	return newRows[Lines](s, &s.tape, &spareLines)
}

// leastLimit leaves alone a buffer too small for a wide space.
const leastLimit = 4

func (s *Scanner) format() (format, bool) {
	ok := s.split != nil && !s.ended && s.Err() == nil && s.limit >= leastLimit
	return format{kind: s.kind, delim: '\n', limit: s.limit}, ok
}

func (s *Scanner) unread() []byte { return s.rest[s.taken:] }

func (s *Scanner) replay(int64, int) {
	if cap(s.buffer) == 0 {
		s.buffer = make([]byte, min(s.limit, defaultBuffer))
	}
	s.standard = *bufio.NewScanner(&s.tape)
	s.standard.Buffer(s.buffer, s.limit)
	s.standard.Split(s.split)
	s.taken, s.direct = 0, false
	s.Scan()
}
