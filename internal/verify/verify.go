// Package verify runs a script and its parallel form on the user's own input, and compares all that they do.
// It takes a way to build the two programs, and gives a report. Each runs in a sandbox, so the user's files never change.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/makeparallel/makeparallel/internal/verify/overlay"
)

// The serial script is run again to learn whether a difference is its own. A short one is run many
// times, because a small map often comes out in the same order twice.
const (
	mostReruns = 40
	rerunFor   = 3 * time.Second
)

// A Trial says how to build and run the two programs.
type Trial struct {
	Build       func(serial, parallel string) error // writes the programs to these paths
	Name        string                              // what both see as their first argument
	Args        []string                            // the others
	Stdin       *os.File
	ScriptFiles []string // base names, for reading stack traces
	// Times, if it is not nil, words the statistics that the parallel program wrote to the named file, given how long each ran.
	Times func(statistics string, serial, parallel time.Duration) string
}

// Run writes a report. It returns nil only if all that the programs did was compared, and is the same.
func (t Trial) Run(report io.Writer) error {
	dir, err := newFolder()
	if err != nil {
		return err
	}
	defer dir.remove()
	r, err := newRunner(t, filepath.Join(dir.path, "private"))
	if err != nil {
		return err
	}
	defer r.close()
	if err := t.Build(filepath.Join(dir.path, "serial"), filepath.Join(dir.path, "parallel")); err != nil {
		return err
	}
	// Private files can be large, so a signal should not end this process before it has removed them.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	run := func(program string) (*outcome, error) {
		o, err := r.run(ctx, filepath.Join(dir.path, program))
		if next, ok := errors.AsType[overlay.Unsupported](err); ok {
			err = fmt.Errorf("verify stopped the %s program, which was about to %s\n"+
				"That cannot be redirected to a private copy, so nothing was compared. None of your files has changed", program, next)
		} else if ctx.Err() != nil {
			err = errors.New("interrupted; none of your files has changed")
		}
		return o, err
	}

	f := filter{from: time.Now(), scriptFiles: t.ScriptFiles}
	serial, err := run("serial")
	if err != nil {
		return err
	}
	parallel, err := run("parallel")
	if err != nil {
		return err
	}
	for serials, began := []*outcome{serial}, time.Now(); ; {
		f.to = time.Now()
		findings, err := judge(serials, parallel, f)
		if err != nil {
			return err
		}
		if worst(findings) == same || len(serials) > mostReruns || len(serials) > 1 && time.Since(began) > rerunFor {
			return t.conclude(report, findings, serial, parallel)
		}
		again, err := run("serial")
		if err != nil {
			return err
		}
		serials = append(serials, again)
	}
}

func worst(findings []finding) verdict {
	if len(findings) == 0 {
		return same
	}
	return findings[0].verdict
}

// mostFindings bounds a report on a script that writes many files.
const mostFindings = 10

func (t Trial) conclude(report io.Writer, findings []finding, serial, parallel *outcome) error {
	if serial.failed {
		fmt.Fprintf(report, "note: the script failed: %s, after %q\n", serial.parts[exitStatus].state, lastWords(serial.parts[stderr]))
	}
	for _, f := range findings[:min(len(findings), mostFindings)] {
		if f.verdict == same {
			fmt.Fprint(report, "note: ")
		}
		fmt.Fprintln(report, f.text)
	}
	if len(findings) > mostFindings {
		fmt.Fprintf(report, "and likewise %d more files\n", len(findings)-mostFindings)
	}
	costs := fmt.Sprintf("serial    %s\nparallel  %s\nspeed-up  %.2fx\n", serial.cost(), parallel.cost(), serial.wall.Seconds()/parallel.wall.Seconds())
	if parallel.serving > max(parallel.wall/5, time.Second/2) {
		costs += fmt.Sprintf("note: redirecting file operations took %.1f s of the parallel run, so the speed-up is understated\n", parallel.serving.Seconds())
	}
	if t.Times != nil && parallel.statistics != "" {
		costs += t.Times(parallel.statistics, serial.wall, parallel.wall)
	}
	switch worst(findings) {
	case different:
		return errors.New("the parallel program differs from the script; unless -pure, //makeparallel:pure or -reassociate explains it, please report this")
	case uncompared:
		fmt.Fprint(report, costs)
		return errors.New("not verified: the script differs from itself where the programs differ, so those parts could not be compared; the rest is equal\n" +
			"Look for a printed duration, a random number, or an input that another process is changing, and leave it out for this run")
	}
	_, err := fmt.Fprintf(report, "same: %s\n%s", serial.summary(), costs)
	return err
}

// lastWords returns the end of what a program said before any stack trace.
func lastWords(errorOutput *part) string {
	const most = 300
	var said []byte
	_ = (&text{part: errorOutput, filter: filter{errorOutput: true}}).scan(func(line []byte) bool { // it was read once already
		said = append(said, line...)
		said = said[max(len(said)-most, 0):]
		return true
	})
	return string(said)
}
