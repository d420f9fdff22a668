package verify

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A filter takes from a program's output what differs between any two runs: the times of log lines and, from error
// output, the details of stack traces. It must take nothing else, or a wrong answer would pass.
type filter struct {
	// A time is a log's only if it lies between these. Any other is data, whatever it looks like.
	from, to    time.Time
	errorOutput bool
	scriptFiles []string // base names
}

func (f filter) apply(lines iter.Seq[[]byte]) iter.Seq[[]byte] {
	if f.errorOutput {
		lines = withoutTraces(lines, f.scriptFiles)
	}
	years := [2][]byte{[]byte(strconv.Itoa(f.from.Add(-day).Year())), []byte(strconv.Itoa(f.to.Add(day).Year()))}
	return func(yield func([]byte) bool) {
		for line := range lines {
			// Looking for the year first spares most lines of data the slow search.
			if f.errorOutput || bytes.Contains(line, years[0]) || bytes.Contains(line, years[1]) {
				line = logTime.ReplaceAllFunc(line, f.withoutTime)
			}
			if !yield(line) {
				return
			}
		}
	}
}

const day = 24 * time.Hour

// logTime matches the value of a time attribute in log/slog's text or JSON, or package log's time with or without its date.
var logTime = regexp.MustCompile(`(=|":")\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)|(\d{4}/\d\d/\d\d )?\d\d:\d\d:\d\d(\.\d{6})? `)

// withoutTime replaces a match of logTime, if that is a time during the runs.
func (f filter) withoutTime(match []byte) []byte {
	during := func(t time.Time, err error) bool {
		return err == nil && !t.Before(f.from.Truncate(time.Second)) && !t.After(f.to)
	}
	stamp := string(match)
	if value := strings.TrimLeft(stamp, `=":`); value != stamp {
		if during(time.Parse(time.RFC3339, value)) {
			return []byte(strings.TrimSuffix(stamp, value) + "TIME")
		}
		return match
	}
	const date, clock = "2006/01/02 ", "15:04:05 "
	for _, zone := range []*time.Location{time.Local, time.UTC} { // package log names neither
		dated := []string{stamp}
		if f.errorOutput { // elsewhere a bare time of day is too likely to be data
			dated = append(dated, f.from.In(zone).Format(date)+stamp, f.to.In(zone).Format(date)+stamp)
		}
		if slices.ContainsFunc(dated, func(s string) bool { return during(time.ParseInLocation(date+clock, s, zone)) }) {
			return []byte("TIME ")
		}
	}
	return match
}

var (
	panicLine   = regexp.MustCompile(`^(\t?panic: |\[signal )`)
	panicDetail = regexp.MustCompile(`\b0x[0-9a-f]{6,}| \[recovered[^\]]*\]`)
	goroutine   = regexp.MustCompile(`^goroutine \d+ .*\]:\n$`)
	call        = regexp.MustCompile(`^(created by .*|\S.*\(.*\)|\.\.\..* elided.*)\n$`)
	position    = regexp.MustCompile(`^\t(?:.*/)?([^/]+:\d+)( \+0x[0-9a-f]+)?( fp=.*)?\n$`)
)

// withoutTraces replaces each stack trace by its innermost position in one of the script's files,
// and drops addresses from the message of a panic. Traces that follow one another count as one.
func withoutTraces(lines iter.Seq[[]byte], scriptFiles []string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var inTrace, placed bool
		var held []byte // a line that belongs to the trace only if the next one does
		for line := range lines {
			var at [][]byte
			if inTrace {
				at = position.FindSubmatch(line)
			}
			switch {
			case goroutine.Match(line):
				inTrace, placed, held = true, placed && inTrace, nil
			case at != nil:
				file, _, _ := strings.Cut(string(at[1]), ":")
				if held = nil; !placed && slices.Contains(scriptFiles, file) {
					if placed = true; !yield([]byte(string(at[1]) + "\n")) {
						return
					}
				}
			case inTrace && (held == nil || bytes.HasPrefix(held, []byte("..."))) && (call.Match(line) || string(line) == "\n"):
				held = bytes.Clone(line)
			default:
				if panicLine.Match(line) {
					line = panicDetail.ReplaceAll(line, nil)
				}
				if held != nil && !yield(held) || !yield(line) {
					return
				}
				inTrace, held = false, nil
			}
		}
		if held != nil {
			yield(held)
		}
	}
}
