// Package compress takes the gzip writers that a script makes, and lets them lag behind a stage's ordered commit: what
// is written to each is queued, and compressed on the workers, several writers side by side.
//
// The script keeps the library's own writer, and its own compressor does the work. That is given the same writes, in the
// same order, so the bytes are the same. Nothing can tell that it comes later:
//
//   - A writer lags only during a commit. The stage settles all of them before the script's own code runs, and before any
//     statement that could see an output or end the program.
//   - It lags only if it is alone in writing to its file, which it does directly or through a bufio.Writer.
//   - It lags only while no write to that file can be foreseen to fail, so an error comes at the script's own row.
//
// All but the making of writers belongs to the goroutine that commits.
package compress

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

type writerFields struct {
	gzip.Header
	w           io.Writer
	level       int //lint:ignore U1000 it holds the place of the library's field
	wroteHeader bool
	closed      bool
	buf         [10]byte //lint:ignore U1000 it holds the place of the library's field
	compressor  *flate.Writer
	digest      uint32 //lint:ignore U1000 it holds the place of the library's field
	size        uint32
	err         error
}

var (
	fieldsOf      = imitate.Mirror[writerFields, gzip.Writer]()
	underBuffer   = imitate.Field[io.Writer, bufio.Writer]("wr")
	errorOfBuffer = imitate.Field[error, bufio.Writer]("err")
	underCSV      = imitate.Field[*bufio.Writer, csv.Writer]("w")
	underEncoder  = imitate.Field[io.Writer, json.Encoder]("w")
)

// made lists the writers that may be open. A forgotten one must still let the collector close its file.
var made struct {
	sync.Mutex
	writers []weak.Pointer[gzip.Writer]
	kept    int // how many there were when the list was last swept
}

// NewWriter is [gzip.NewWriter].
func NewWriter(w io.Writer) *gzip.Writer { return note(gzip.NewWriter(w), w) }

// NewWriterLevel is [gzip.NewWriterLevel].
func NewWriterLevel(w io.Writer, level int) (*gzip.Writer, error) {
	z, err := gzip.NewWriterLevel(w, level)
	return note(z, w), err
}

// Reset is [gzip.Writer.Reset].
func Reset(z *gzip.Writer, w io.Writer) {
	z.Reset(w)
	note(z, w)
}

func note(z *gzip.Writer, w io.Writer) *gzip.Writer {
	if _, inMemory := w.(*bytes.Buffer); inMemory || fieldsOf(z) == nil {
		return z
	}
	made.Lock()
	defer made.Unlock()
	if len(made.writers) > 2*made.kept+16 {
		seen := map[weak.Pointer[gzip.Writer]]bool{}
		made.writers = slices.DeleteFunc(made.writers, func(p weak.Pointer[gzip.Writer]) bool {
			known := seen[p]
			seen[p] = true
			return known || p.Value() == nil
		})
		made.kept = len(made.writers)
	}
	made.writers = append(made.writers, weak.Make(z))
	return z
}

// open returns the writers that have not been closed, and forgets the rest.
func open() (writers []*gzip.Writer) {
	made.Lock()
	defer made.Unlock()
	seen := map[*gzip.Writer]bool{}
	made.writers = slices.DeleteFunc(made.writers, func(p weak.Pointer[gzip.Writer]) bool {
		z := p.Value()
		if z == nil || seen[z] || fieldsOf(z).closed {
			return true
		}
		seen[z], writers = true, append(writers, z)
		return false
	})
	return writers
}

const (
	// leastWritten is how much a writer must have been given before it lags.
	leastWritten = 32 << 10
	// mostLagging bounds the memory of the stand-ins, each of which is as large as a compressor.
	mostLagging = 128
	// surveyShare is the inverse of the share of the time that looking for writers may take.
	surveyShare = 50
)

var (
	lagging    []*queue
	nextSurvey time.Duration
)

// Writers stands, to a stage, for all the writers of this package.
type Writers struct{}

// Resume lets the writers lag, and hands the workers what is queued.
func (Writers) Resume() {
	if slices.ContainsFunc(lagging, (*queue).hasFailed) {
		Settle()
	}
	for _, q := range lagging {
		q.submit()
	}
	s := settings.Get()
	if start := stats.Now(); s.Workers > 1 && (start >= nextSurvey || s.Chunk != 0) {
		survey(s.Chunk != 0)
		nextSurvey = start + surveyShare*(stats.Now()-start)
	}
}

// Settle is the function of that name.
func (Writers) Settle() { Settle() }

// Waited returns the time that the script's goroutine has given to compressing since the last call.
func (Writers) Waited() (d time.Duration) {
	d, waited = waited, 0
	return d
}

// survey finds the writers that may start to lag. Tests want even the smallest to.
func survey(small bool) {
	writers, users := open(), map[*os.File]int{}
	for _, z := range writers {
		file, known := fileOf(fieldsOf(z).w)
		if !known { // It may lead to another's file.
			return
		}
		users[file]++
	}
	for _, z := range writers {
		fields := fieldsOf(z)
		if len(lagging) == mostLagging || !fields.wroteHeader || fields.err != nil || fields.compressor == nil || fields.size < leastWritten && !small ||
			slices.ContainsFunc(lagging, func(q *queue) bool { return q.fields == fields }) {
			continue
		}
		file, _ := fileOf(fields.w)
		if b, ok := fields.w.(*bufio.Writer); ok && (errorOfBuffer(b) == nil || *errorOfBuffer(b) != nil) {
			continue
		}
		if file != nil && users[file] == 1 && input.IsSoleWriter(file) && hasRoom(file) {
			if q := newQueue(fields, file); q != nil {
				lagging = append(lagging, q)
			}
		}
	}
}

// fileOf returns the file that w is or buffers, or nil if w is memory.
func fileOf(w io.Writer) (file *os.File, known bool) {
	if b, ok := w.(*bufio.Writer); ok && b != nil && underBuffer(b) != nil {
		w = *underBuffer(b)
	}
	file, known = w.(*os.File)
	_, inMemory := w.(*bytes.Buffer)
	return file, known || inMemory
}

// Settle makes every writer, and its file, what the script would have made it by now. None lags until the next Resume.
func Settle() {
	if len(lagging) == 0 {
		return
	}
	for _, q := range lagging {
		q.submit()
	}
	work.reduceTo(0)
	for _, q := range lagging {
		q.release()
	}
	clear(lagging)
	lagging = lagging[:0]
}

// Before precedes a write to w, which may go to the file of a writer that lags without going through that writer.
// It knows the types of library.Passes.
func Before(w any) {
	if len(lagging) > 0 && bypasses(w) {
		Settle()
	}
}

func bypasses(w any) bool {
	switch w := w.(type) {
	case *os.File:
		return slices.ContainsFunc(lagging, func(q *queue) bool { return q.file == w })
	case *bufio.Writer:
		return w == nil || underBuffer(w) == nil || bypasses(*underBuffer(w))
	case *csv.Writer:
		return w == nil || underCSV(w) == nil || bypasses(*underCSV(w))
	case *json.Encoder:
		return w == nil || underEncoder(w) == nil || bypasses(*underEncoder(w))
	}
	return false
}
