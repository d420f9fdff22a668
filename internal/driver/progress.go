package driver

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/script"
)

const (
	quietTime  = 2 * time.Second // shorter analysis shows no progress
	redrawTime = 250 * time.Millisecond
)

// OnTerminal reports whether standard error is a terminal.
func OnTerminal() bool {
	info, err := os.Stderr.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// compileShowing compiles, and shows how far that has come if it is slow and standard error is a terminal.
func compileShowing(p *script.Program, o compile.Options) (*compile.Result, error) {
	if !OnTerminal() || o.Dump != nil || os.Getenv("TERM") == "dumb" || os.Getenv("MAKEPARALLEL_PROGRESS") == "0" {
		return compile.Compile(p, o)
	}
	var stop func()
	o.Progress, stop = showProgress(os.Stderr)
	defer stop()
	return compile.Compile(p, o)
}

// showProgress draws the latest step on one line until stop, which erases it.
func showProgress(terminal io.Writer) (step func(done, all int), stop func()) {
	var text atomic.Pointer[string]
	began, stopping, stopped := time.Now(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for wait, width := quietTime, 0; ; wait = redrawTime {
			select {
			case <-time.After(wait):
				if latest := text.Load(); latest != nil {
					line := fmt.Sprintf("%s, %.0f s", *latest, time.Since(began).Seconds())
					width = max(width, len(line))
					fmt.Fprintf(terminal, "\r%-*s", width, line)
				}
			case <-stopping:
				if width > 0 {
					fmt.Fprintf(terminal, "\r%*s\r", width, "")
				}
				return
			}
		}
	}()
	step = func(done, all int) {
		text.Store(new(fmt.Sprintf("makeparallel: analysing, step %d of %d", done+1, all)))
	}
	return step, func() {
		close(stopping)
		<-stopped
	}
}
