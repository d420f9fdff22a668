// Package lag lets the script's writers lag behind a stage's ordered commit. What is written to a gzip writer, or what a
// buffer passes on to its file, is queued, and the workers compress or write it, several files side by side.
//
// The script keeps the library's own writers, and the file is given the same bytes in the same order. Three rules
// keep the script from telling that they come later:
//
//   - A writer lags only during a commit. The stage settles all of them before the script's own code runs, and before any
//     statement that could see an output or end the program.
//   - It lags only if it is alone in writing to its file.
//   - It lags only while no write to that file can be foreseen to fail, so an error comes at the script's own row.
//
// An event that no input decides can still show it: a signal that ends the program, another process that looks at bytes which
// have not been flushed, or a fault of the device, which is then reported at a later row.
//
// All but the making of writers belongs to the goroutine that commits.
package lag

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"strings"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

var (
	underBuffer   = imitate.Field[io.Writer, bufio.Writer]("wr")
	errorOfBuffer = imitate.Field[error, bufio.Writer]("err")
	underCSV      = imitate.Field[*bufio.Writer, csv.Writer]("w")
	underEncoder  = imitate.Field[io.Writer, json.Encoder]("w")
)

const (
	// mostLagging bounds the memory of the queues, and of the stand-ins, each of which is as large as a compressor.
	mostLagging = 128
	// surveyShare is the inverse of the share of the time that looking for writers may take. Tests allow more.
	surveyShare, forcedSurveyShare = 50, 3
)

var (
	lagging    = map[*os.File]*queue{}
	nextSurvey time.Duration
	longest    time.Duration
)

// writers gives a stage what is the same for both kinds.
type writers struct{}

// Settle is the function of that name.
func (writers) Settle() { Settle() }

// Waited returns the time that the script's goroutine has given to the queues since the last call.
func (writers) Waited() (d time.Duration) {
	d, waited = waited, 0
	return d
}

// Longest returns the time taken by the busiest queues that have been settled since the last call.
func (writers) Longest() (d time.Duration) {
	d, longest = longest, 0
	return d
}

// resume hands the workers what is queued, and reports whether it is time to look for more writers.
func resume() bool {
	for _, q := range lagging {
		if q.failure.Load() != nil {
			Settle()
			break
		}
		q.submit()
	}
	return settings.Get().Workers > 1 && stats.Now() >= nextSurvey
}

// surveyed puts off the next look for writers, by a multiple of the time since start.
func surveyed(start time.Duration) {
	share := time.Duration(surveyShare)
	if settings.Get().Chunk != 0 {
		share = forcedSurveyShare
	}
	nextSurvey = max(nextSurvey, start) + share*(stats.Now()-start)
}

// Settle makes every writer, and its file, what the script would have made it by now. None lags until the next Resume.
func Settle() {
	admitting, cleared.plain, cleared.records = false, nil, nil
	if len(lagging) == 0 {
		return
	}
	for _, q := range lagging {
		q.submit()
	}
	work.reduceTo(0)
	var busiest time.Duration
	for _, q := range lagging {
		q.release()
		busiest = max(busiest, q.busy)
	}
	longest += busiest
	clear(lagging)
}

// Before precedes a write to w, which may go to the file of a writer that lags without going through that writer.
// It knows the types of library.Passes.
func Before(w any) {
	if len(lagging) > 0 || admitting {
		examine(w)
	}
}

// cleared is the last buffer that was seen to lead to no file. It cannot come to do so before the next Settle.
var cleared struct {
	plain   *bufio.Writer
	records *csv.Writer
}

func examine(w any) {
	plain, _ := w.(*bufio.Writer)
	records, _ := w.(*csv.Writer)
	if plain != nil && plain == cleared.plain || records != nil && records == cleared.records {
		return
	}
	switch file, buffer, known := destination(w, nil); {
	case !known || lagging[file] != nil:
		Settle()
	case file == nil:
		cleared.plain, cleared.records = plain, records
	case admitting && buffer != nil:
		admit(buffer, file)
	}
}

// destination returns the file that w passes its bytes on to, if it does, and the buffer that is last on the way.
func destination(w any, last *bufio.Writer) (file *os.File, buffer *bufio.Writer, known bool) {
	switch w := w.(type) {
	case *os.File:
		return w, last, true
	case *bufio.Writer:
		if w != nil && underBuffer(w) != nil {
			return destination(*underBuffer(w), w)
		}
	case *csv.Writer:
		if w != nil && underCSV(w) != nil {
			return destination(*underCSV(w), nil)
		}
	case *json.Encoder:
		if w != nil && underEncoder(w) != nil {
			return destination(*underEncoder(w), nil)
		}
	case *queue, *gzip.Writer, *bytes.Buffer, *strings.Builder:
		return nil, nil, true
	}
	return nil, nil, false
}

// mayLag reports whether a file's one writer may, through a buffer if that is not nil.
func mayLag(file *os.File, buffer *bufio.Writer) bool {
	return len(lagging) < mostLagging && (buffer == nil || errorOfBuffer(buffer) != nil && *errorOfBuffer(buffer) == nil) &&
		input.IsSoleWriter(file) && hasRoom(file)
}
