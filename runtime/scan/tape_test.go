package scan

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// each runs a script's loop as generated code would, with small chunks, until
// the rows end or body is false. It returns how many rows were committed.
func each(s script, r io.Reader, body func(row string) bool) (committed int) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 64 })()
	l, start := s.staged(r)
	var shown stage.Ordered[string]
	run := start(&shown)
	defer run.Leave()
	for {
		if run.Ready() {
			for row := shown.Next(); row != nil; row = shown.Next() {
				if committed++; !body(*row) {
					return committed
				}
			}
		}
		if row, more := l.read(); !more || !body(row) {
			return committed
		}
	}
}

func always(string) bool { return true }

// A row that is held back shows as a deadlock, since the next is sent only
// when this one has been answered.
func TestRowsFromAPipeAreAnsweredAtOnce(t *testing.T) {
	for i, test := range []struct {
		s    script
		sent []string
	}{
		{scannerScript(bufio.ScanLines, 0, 0), []string{"a\n", "b\nhalf", " a line\n", "d\n"}},
		{scannerScript(bufio.ScanWords, 0, 0), []string{"a ", "b\u2003", "c\u2003", " d\n"}},
		{readerScript(0, 16, false), []string{"a\n", "sixteen bytes ok", "\n"}},
		{csvScript(dialect{comma: ','}, 2), []string{"a,1\n", "b,2\n\n", "c,3\nd,\"x\n", "y\"\n", "e\"\n"}},
		{jsonScript(decoding{}, false), []string{"{}", "\n{}", " 1 ", "[]\n", `"s" `}},
	} {
		r, w := io.Pipe()
		go io.WriteString(w, test.sent[0])
		answers := 0
		committed := each(test.s, r, func(string) bool {
			if answers++; answers < len(test.sent) {
				go io.WriteString(w, test.sent[answers])
			}
			return answers < len(test.sent)
		})
		if w.Close(); committed == 0 {
			t.Errorf("script %d read nothing ahead", i)
		}
	}
}

func TestFileIsReadFromItsOffsetToItsEnd(t *testing.T) {
	data := "skipped\n" + strings.Repeat("row\n", 5000)
	for _, wrap := range []func(io.Reader) io.Reader{
		func(r io.Reader) io.Reader { return r },
		func(r io.Reader) io.Reader {
			b := bufio.NewReader(r)
			b.Peek(3)
			return b
		},
	} {
		f := openFile(t, tempFile(t, data))
		f.Seek(int64(len("skipped\n")), io.SeekStart)
		n := each(lineScripts()[0], wrap(f), func(row string) bool { return row == `"row"` })
		if offset, _ := f.Seek(0, io.SeekCurrent); n != 5000 || offset != int64(len(data)) {
			t.Errorf("%d rows were read ahead and the offset is %d, want 5000 and %d", n, offset, len(data))
		}
	}
}

func TestSecondPassAfterRewinding(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 100 })()
	data := strings.Repeat("a,1\n", 3000) + "b,2\n"
	f := openFile(t, tempFile(t, data))
	r := csv.NewReader(f)
	for pass := 1; pass <= 2; pass++ {
		records, err := ReadAll(r)
		if len(records) != 3001 || err != nil || records[3000][0] != "b" || r.InputOffset() != int64(pass*len(data)) {
			t.Fatalf("pass %d gave %d records and %v, and ended at %d", pass, len(records), err, r.InputOffset())
		}
		f.Seek(0, io.SeekStart)
	}
}

func TestWrittenFileIsNotReadAhead(t *testing.T) {
	path := tempFile(t, strings.Repeat("row\n", 100))
	ahead := func() int { return each(lineScripts()[0], openFile(t, path), always) }
	reading, _ := OpenFile(path, os.O_RDONLY, 0)
	defer reading.Close()
	if n := ahead(); n != 100 && os.PathSeparator == '/' {
		t.Errorf("%d rows were read ahead beside a reader, want 100", n)
	}
	writing, _ := OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if n := ahead(); n != 0 {
		t.Errorf("%d rows were read ahead beside a writer", n)
	}
	if n := each(lineScripts()[0], io.MultiReader(openFile(t, path)), always); n != 0 {
		t.Errorf("%d rows were read ahead through a wrapper, beside a writer", n)
	}
	writing.Close()
	if n := ahead(); n == 0 {
		t.Error("nothing was read ahead after the writer was closed")
	}
}

func TestFileOpenedForWritingDuringTheLoop(t *testing.T) {
	const rows = 5000
	path := tempFile(t, strings.Repeat("old\n", rows))
	var seen []string
	each(lineScripts()[0], openFile(t, path), func(row string) bool {
		if seen = append(seen, row); len(seen) == 10 {
			w, _ := OpenFile(path, os.O_WRONLY, 0)
			t.Cleanup(func() { w.Close() })
			w.WriteAt([]byte("new\nadded\n"), 4*(rows-1))
		}
		return true
	})
	if len(seen) != rows+1 || !slices.Equal(seen[rows-1:], []string{`"new"`, `"added"`}) {
		t.Errorf("%d rows, ending in %v", len(seen), seen[len(seen)-2:])
	}
}

func TestStagesTakeTurnsOnOneBuffer(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 64 })()
	var data strings.Builder
	for i := range 2000 {
		fmt.Fprintln(&data, i)
	}
	b := bufio.NewReader(strings.NewReader(data.String()))
	for next := 0; next < 1500; {
		var shown stage.Ordered[string]
		run := starter(ReadLineRows, b, showLine)(&shown)
		for range 100 {
			if row := shown.Next(); row == nil {
				break
			} else if next++; *row != fmt.Sprintf(`"%d"`, next-1) {
				t.Fatalf("row %d is %s", next-1, *row)
			}
		}
		run.Leave()
		if line, _, _ := b.ReadLine(); string(line) != fmt.Sprint(next) {
			t.Fatalf("row %d is %q", next, line)
		}
		next++
	}
}

func TestSpaceBetweenChunksCostsNoSecondPass(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 100 })()
	const words = 3000
	s := bufio.NewScanner(strings.NewReader(strings.Repeat("word  \n\n\n", words)))
	s.Split(bufio.ScanWords)
	var prepared atomic.Int64
	var shown stage.Ordered[string]
	starter(ScanRows, s, func(*Lines) (string, bool) { return "", prepared.Add(1) > 0 })(&shown)
	for shown.Next() != nil {
	}
	if n := prepared.Load(); n != words {
		t.Errorf("%d words were prepared, want each of %d once", n, words)
	}
}

func TestClosedFile(t *testing.T) {
	trial{chunk: 8}.compare(t, lineScripts()[0], "", func(t testing.TB, _ string) io.Reader {
		f := openFile(t, "doc.go")
		f.Close()
		return f
	})
}

// sizes records the reads asked of it.
type sizes struct {
	io.Reader
	asked []int
}

func (s *sizes) Read(p []byte) (int, error) {
	s.asked = append(s.asked, len(p))
	return s.Reader.Read(p)
}

func TestReadSizesAreStandardWithoutAStage(t *testing.T) {
	data := strings.Repeat("[1,2]\n", 3000)
	for i, s := range append(lineScripts(), csvScript(dialect{comma: ','}, 1), jsonScript(decoding{}, false)) {
		want, got := &sizes{Reader: strings.NewReader(data)}, &sizes{Reader: strings.NewReader(data)}
		staged, start := s.staged(got)
		start(new(stage.Ordered[string]))
		for _, l := range []loop{s.standard(want), staged} {
			for more := true; more; {
				_, more = l.read()
			}
		}
		if !slices.Equal(got.asked, want.asked) {
			t.Errorf("script %d asked for %v, want %v", i, got.asked, want.asked)
		}
	}
}

func TestCustomSplitHasNoSource(t *testing.T) {
	s := bufio.NewScanner(strings.NewReader("ab"))
	s.Split(bufio.ScanRunes)
	if ScanRows(s) != nil || !s.Scan() || s.Text() != "a" {
		t.Errorf("got source %v and token %q", ScanRows(s), s.Text())
	}
}

func TestReaderCopiesTheRest(t *testing.T) {
	var data bytes.Buffer
	for i := range 3000 {
		fmt.Fprintln(&data, i)
	}
	for _, open := range []opener{fromFile, fromPipe, fromString} {
		b := bufio.NewReader(open(t, data.String()))
		each(readerScript('\n', 16, false), b, func(row string) bool { return row != `"99\n"` })
		var rest strings.Builder
		if _, err := io.Copy(&rest, b); err != nil || rest.String() != data.String()[strings.Index(data.String(), "100\n"):] {
			t.Errorf("copied %d bytes, starting %.20q, and got %v", rest.Len(), rest.String(), err)
		}
	}
}
