// Package verify runs a script and its parallel form on the user's own input, and compares all that they do.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The serial script is run again to learn whether a difference is its own. A short one is run many
// times, because a small map often comes out in the same order twice.
const (
	mostReruns = 40
	rerunFor   = 3 * time.Second
)

// A Trial names two programs, both built to keep a journal, and how to run them.
type Trial struct {
	Serial, Parallel string
	Name             string   // what both see as their first argument
	Args             []string // the others
	Stdin            *os.File
	ScriptFiles      []string // base names, for reading stack traces
}

// Run writes a report, and returns an error if the programs differ. It leaves the user's files as they were.
func (t Trial) Run(report io.Writer) error {
	// A signal must not end this process before it has put the files back.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	r, err := newRunner(t)
	if err != nil {
		return err
	}
	defer r.close()
	serial, err := r.run(ctx, t.Serial)
	if err != nil {
		return err
	}
	parallel, err := r.run(ctx, t.Parallel)
	if err != nil {
		return err
	}

	serials := []*outcome{serial}
	caveats, difference := judge(serials, parallel)
	for began := time.Now(); difference != "" && len(serials) <= mostReruns && (len(serials) == 1 || time.Since(began) < rerunFor); {
		again, err := r.run(ctx, t.Serial)
		if err != nil {
			return err
		}
		serials = append(serials, again)
		caveats, difference = judge(serials, parallel)
	}
	for _, way := range serial.unseen {
		caveats = append(caveats, fmt.Sprintf("files written through %s were neither compared nor put back", way))
	}
	if serial.failure != "" {
		caveats = append(caveats, "the script failed: "+serial.failure)
	}
	for _, caveat := range caveats {
		fmt.Fprintf(report, "note: %s\n", caveat)
	}
	if difference != "" {
		fmt.Fprintln(report, difference)
		return errors.New("the parallel program differs from the script; unless -pure, //makeparallel:pure or -reassociate explains it, please report this")
	}
	_, err = fmt.Fprintf(report, "same: %s\nserial    %s\nparallel  %s\nspeed-up  %.2fx\n",
		serial.summary(), serial.cost(), parallel.cost(), serial.wall.Seconds()/parallel.wall.Seconds())
	return err
}

// judge returns the first difference that the script's own variation does not explain, and what could not be compared.
func judge(serials []*outcome, parallel *outcome) (caveats []string, difference string) {
	names := map[string]bool{}
	for _, o := range append([]*outcome{parallel}, serials...) {
		for name := range o.parts {
			names[name] = true
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(names), streamsFirst) {
		var versions []*part
		for _, o := range serials {
			versions = append(versions, o.parts[name])
		}
		got := parallel.parts[name]
		switch missing := slices.Index(versions, nil); {
		case missing < 0 && got != nil:
			caveat, difference := compare(name, versions, got)
			if difference != "" {
				return caveats, difference
			} else if caveat != "" {
				caveats = append(caveats, caveat)
			}
		case missing < 0:
			return caveats, fmt.Sprintf("only the serial script changes %s", name)
		case slices.ContainsFunc(versions, func(p *part) bool { return p != nil }):
			const caveat = "the script differs from itself: it names files anew on each run, and those were not compared"
			if !slices.Contains(caveats, caveat) {
				caveats = append(caveats, caveat)
			}
		case len(parallel.parts) != len(serials[0].parts) || sameNames(serials):
			return caveats, fmt.Sprintf("only the parallel program changes %s", name)
		}
	}
	return caveats, ""
}

func sameNames(outcomes []*outcome) bool {
	return !slices.ContainsFunc(outcomes, func(o *outcome) bool {
		return !maps.EqualFunc(o.parts, outcomes[0].parts, func(_, _ *part) bool { return true })
	})
}

// streamsFirst puts first the parts that best explain a difference in the others.
func streamsFirst(a, b string) int {
	rank := func(name string) int { return slices.Index([]string{exitStatus, stdout, stderr}, name) }
	if rank(a) != rank(b) {
		return rank(b) - rank(a)
	}
	return strings.Compare(a, b)
}
