package scan

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/stage"
)

func showLine(rows *Lines) (string, bool) {
	return strconv.Quote(rows.Text()), rows.Text() == string(rows.Bytes())
}

// scannerScript is a Scanner loop. A limit of 0 keeps the default buffer.
func scannerScript(split bufio.SplitFunc, buffer, limit int) script {
	over := func(s *bufio.Scanner) loop {
		if s.Split(split); limit > 0 {
			s.Buffer(make([]byte, buffer), limit)
		}
		ended := false
		return loop{
			read: func() (string, bool) {
				if ended = !s.Scan(); ended {
					return fmt.Sprint(s.Err()), false
				}
				return strconv.Quote(s.Text()), true
			},
			state: func() string { return fmt.Sprintf("%q %q", s.Text(), s.Bytes()) },
		}
	}
	return script{
		func(r io.Reader) loop { return over(bufio.NewScanner(r)) },
		func(r io.Reader) (loop, func(*stage.Ordered[string]) *stage.Run) {
			s := bufio.NewScanner(r)
			return over(s), starter(ScanRows, s, showLine)
		},
	}
}

// readerScript is a ReadString loop or, if delim is 0, a ReadLine one. After a
// declined row that starts with x it also takes a byte, or gives one back.
func readerScript(delim byte, size int, meddle bool) script {
	over := func(r *bufio.Reader) loop {
		return loop{
			read: func() (row string, more bool) {
				var prefix bool
				var err error
				if delim == 0 {
					var line []byte
					line, prefix, err = r.ReadLine()
					row = string(line)
				} else {
					row, err = r.ReadString(delim)
				}
				shown := strconv.Quote(row)
				if prefix || err != nil {
					shown += fmt.Sprint(prefix, err)
				}
				if meddle && strings.HasPrefix(row, "xa") {
					shown += fmt.Sprint(r.ReadByte())
				} else if meddle && strings.HasPrefix(row, "x") && len(row) > 1 {
					shown += fmt.Sprint(r.UnreadByte())
				}
				return shown, err == nil
			},
			state: func() string { return "" },
		}
	}
	return script{
		func(r io.Reader) loop { return over(bufio.NewReaderSize(r, size)) },
		func(r io.Reader) (loop, func(*stage.Ordered[string]) *stage.Run) {
			b := bufio.NewReaderSize(r, size)
			open := ReadLineRows
			if delim != 0 {
				open = func(b *bufio.Reader) stage.Source[Lines] { return DelimitedRows(b, delim) }
			}
			return over(b), starter(open, b, func(rows *Lines) (string, bool) {
				return strconv.Quote(rows.Text()), !meddle || !strings.HasPrefix(rows.Text(), "x")
			})
		},
	}
}

func lineScripts() []script {
	return []script{
		scannerScript(bufio.ScanLines, 0, 0),
		scannerScript(bufio.ScanWords, 0, 0),
		readerScript('\n', 4096, false),
		readerScript(0, 16, false),
	}
}

func TestLinesAtEveryBoundary(t *testing.T) {
	for _, data := range []string{
		"a,1\r\r\nb,2\r\r\n",
		"a,1\nb,",
		"one\r\n\r\n\ntwo  words\n\r",
		"wide\u2003space\u00a0\xe2\x80 cut\u2000\n",
		"a\n" + strings.Repeat("x", 100) + "\nb\n",
	} {
		for i, s := range lineScripts() {
			if everyBoundary(t, s, data) == 0 && i < 3 {
				t.Errorf("script %d read nothing of %q ahead", i, data)
			}
		}
	}
}

func TestScannerLimit(t *testing.T) {
	const limit = bufio.MaxScanTokenSize
	for _, long := range []struct {
		length int
		end    string
	}{{limit - 1, "\n"}, {limit, "\n"}, {limit - 2, "\r\n"}, {limit - 1, "\r\n"}, {limit - 1, ""}, {limit, ""}, {limit - 3, "\u2003"}, {limit - 2, "\u2003"}} {
		data := "a\nb\n" + strings.Repeat("x", long.length) + long.end
		if long.end != "" {
			data += "c\nd\n"
		}
		for _, chunk := range []int{1000, limit - 1, limit + 3, limit + 4, limit + 5, 2 * limit} {
			for _, s := range lineScripts()[:2] {
				for _, open := range append([]opener{fromFile, fromPipe}, inMemory[:4]...) {
					trial{chunk: chunk}.compare(t, s, data, open)
				}
			}
		}
	}
}

func TestRowLongerThanAnySearch(t *testing.T) {
	data := "a\n" + strings.Repeat("x", 2*longestRow+100) + "\nb\nc\n"
	for _, open := range inMemory[:3] {
		if n := (trial{chunk: 1 << 18}).compare(t, readerScript('\n', 4096, false), data, open); n < 3 {
			t.Errorf("%d rows were read ahead, want the three short ones", n)
		}
	}
}

func TestUnreadByteAfterPartOfALine(t *testing.T) {
	everyBoundary(t, readerScript(0, 16, true), "a\nx23456789012345\rb\nc\n")
}

func TestRandomLines(t *testing.T) {
	randomTrials(t, 2000, func(random *rand.Rand) (script, string) {
		limit := pick(random, 0, 0, 1+random.IntN(80))
		s := pick(random,
			scannerScript(bufio.ScanLines, random.IntN(40), limit),
			scannerScript(bufio.ScanWords, random.IntN(40), limit),
			readerScript(pick[byte](random, 0, '\n', ';'), pick(random, 16, 33, 4096), random.IntN(3) == 0))
		long := strings.Repeat("y", pick(random, 1, 1, 1, 70, window))
		return s, jumble(random, "a", "bc", "x", "\n", "\r\n", "\r", " ", "\t", ";", "é", "\u0085", "\u2028", "\xe2\x80", long, "  \n")
	})
}

func FuzzLines(f *testing.F) {
	f.Add("a b\r\n\nc\u2003d", uint8(3), uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, data string, chunk, limit, input uint8) {
		scripts := append(lineScripts(), scannerScript(bufio.ScanLines, 0, int(limit)), scannerScript(bufio.ScanWords, 0, int(limit)))
		for _, s := range scripts {
			trial{chunk: 1 + int(chunk)}.compare(t, s, data, inMemory[int(input)%len(inMemory)])
		}
	})
}
