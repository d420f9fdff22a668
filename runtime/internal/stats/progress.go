package stats

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

const (
	quietTime  = 2 * time.Second // shorter stages show no progress
	redrawTime = 200 * time.Millisecond
)

// A Line is a progress line. It is drawn after the cursor and leaves the cursor
// where it was, so that an unfinished line of the script's own survives it.
type Line struct {
	out   io.Writer
	drawn time.Duration // Progress.Elapsed at the last drawing
	shown bool
}

// Progress says how far a stage has come.
type Progress struct {
	Stage      string
	Unit       string // "" for bytes
	Done, Left int64  // Left is negative if unknown
	Elapsed    time.Duration
}

// Terminal returns standard error if it can show a progress line, or else nil.
var Terminal = sync.OnceValue(func() io.Writer {
	term := os.Getenv("TERM")
	if term == "dumb" || term == "" && runtime.GOOS == "windows" {
		return nil
	}
	if info, err := stderr.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return nil
	}
	return stderr
})

// stderr is taken before the script can assign to os.Stderr.
var stderr = os.Stderr

// NewLine returns a line that draws on out.
func NewLine(out io.Writer) *Line { return &Line{out: out} }

// Due reports whether a stage that has run for elapsed should draw now.
func (l *Line) Due(elapsed time.Duration) bool {
	return elapsed >= quietTime && elapsed-l.drawn >= redrawTime
}

// Draw shows p. Wrapping is off meanwhile, lest a narrow terminal scroll.
func (l *Line) Draw(p Progress) {
	l.drawn, l.shown = p.Elapsed, true
	rate := float64(p.Done) / p.Elapsed.Seconds()
	name := strconv.QuoteToGraphic(p.Stage)
	text := fmt.Sprintf("%s  %s  %s/s", name[1:len(name)-1], amount(float64(p.Done), p.Unit), amount(rate, p.Unit))
	if p.Left >= 0 && rate > 0 {
		left := time.Duration(min(float64(p.Left)/rate, 1e9)+0.5) * time.Second
		text += fmt.Sprintf("  %v left", left)
	}
	fmt.Fprintf(l.out, "\x1b[?7l\x1b7%s\x1b[K\x1b8\x1b[?7h", text)
}

// Erase removes the line if it is shown. A nil line is never shown.
func (l *Line) Erase() {
	if l != nil && l.shown {
		l.shown = false
		fmt.Fprint(l.out, "\x1b[K")
	}
}

func amount(n float64, unit string) string {
	prefix := ""
	for _, next := range []string{"k", "M", "G", "T"} {
		if n < 1000 {
			break
		}
		n, prefix = n/1000, next
	}
	if unit == "" {
		return fmt.Sprintf("%.1f %sB", n, prefix)
	}
	return fmt.Sprintf("%.1f%s %s", n, prefix, unit)
}
