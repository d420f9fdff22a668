package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/makeparallel/makeparallel/internal/peak"
)

// A contestant is one program for a job. Its last argument is the input.
type contestant struct {
	name    string
	args    []string
	peer    bool
	tallied bool   // it is a peer that prints its input's rows, and not a summary
	ending  bool   // it is a peer that prints only the end of the script's result
	limited bool   // it is a peer under a limit on memory, and may fail
	failure string // what it said then
	seconds []float64
	peak    int64
}

func (c *contestant) median() float64 {
	return slices.Sorted(slices.Values(c.seconds))[len(c.seconds)/2]
}

// race runs the contestants in turn, so that a slow spell of the machine falls on all, and holds each result against the
// one that is wanted. If that is nil, it is the first's.
func race(contestants []*contestant, want *result) error {
	for range *rounds {
		for _, c := range contestants {
			if c.failure != "" {
				continue
			}
			got, err := c.run()
			switch {
			case err != nil && c.limited:
				c.failure, err = err.Error(), nil
			case err != nil:
			case want == nil:
				want = &got
			case c.tallied && got.tally != want.tally:
				err = fmt.Errorf("its lines and digits come to %v, and the first program's to %v", got.tally, want.tally)
			case c.tallied:
			case c.peer:
				err = nearly(want.table, got.table, c.ending)
			case got.digests != want.digests:
				err = errors.New("its output is not the first program's")
			}
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	return nil
}

// A result is what a run has printed and written.
type result struct {
	digests string
	table   string // what it printed, unless that is long
	// tally is the count of those lines and the sum of their digits, which depend neither on the order of the rows nor on trailing zeros.
	tally tally
}

const longOutput = 64 << 20 // bytes

func (c *contestant) run() (result, error) {
	dir, err := os.MkdirTemp("", "makeparallel-bench-")
	if err != nil {
		return result{}, err
	}
	defer os.RemoveAll(dir)
	out, err := os.Create(filepath.Join(dir, "standard output"))
	if err != nil {
		return result{}, err
	}
	defer out.Close()
	var said strings.Builder
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "INPUT="+c.args[len(c.args)-1], "TMPDIR="+dir), out, &said
	if !c.peer { // What a script writes is part of its result.
		cmd.Dir = dir
	}
	peak.Forget()
	began := time.Now()
	err = cmd.Run()
	seconds := time.Since(began).Seconds()
	if words := strings.Fields("none " + said.String()); c.peer && err == nil { // its own time leaves out Python's start
		seconds, err = strconv.ParseFloat(words[len(words)-1], 64)
	}
	if err != nil {
		return result{}, fmt.Errorf("%w\n%s", err, &said)
	}
	c.seconds, c.peak = append(c.seconds, seconds), max(c.peak, peak.Of(cmd.ProcessState))
	var r result
	err = copyFile(&r.tally, out.Name())
	if info, _ := out.Stat(); err == nil && info != nil && info.Size() < longOutput {
		var text []byte
		text, err = os.ReadFile(out.Name())
		r.table = string(text)
	}
	if err == nil && !c.peer {
		r.digests, err = digestsOf(dir)
	}
	return r, err
}

type tally struct{ lines, digits int }

func (t *tally) Write(data []byte) (int, error) {
	for _, b := range data {
		if b-'0' <= 9 {
			t.digits += int(b - '0')
		}
	}
	t.lines += bytes.Count(data, []byte{'\n'})
	return len(data), nil
}

func copyFile(to io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(to, f)
	return err
}

// digestsOf returns a line for each file in a folder.
func digestsOf(dir string) (string, error) {
	files, err := os.ReadDir(dir)
	lines := ""
	for _, file := range files {
		digest := sha256.New()
		err = errors.Join(err, copyFile(digest, filepath.Join(dir, file.Name())))
		lines += fmt.Sprintf("%s:%x\n", file.Name(), digest.Sum(nil))
	}
	return lines, err
}

// nearly compares the numbers in two tables. Peers reorder float sums, so their last digits differ.
func nearly(want, got string, ending bool) error {
	a, b := numbers(want), numbers(got)
	if ending && len(b) > 0 {
		a = a[max(len(a)-len(b), 0):]
	}
	if len(a) != len(b) {
		return fmt.Errorf("it prints %d numbers, and the serial script %d", len(b), len(a))
	}
	for i := range a {
		// An empty bin has no mean or deviation, which each program spells in its own way.
		if !math.IsNaN(a[i]) && !math.IsNaN(b[i]) && math.Abs(a[i]-b[i]) > 1e-9*max(math.Abs(a[i]), 1) {
			return fmt.Errorf("its number %d is %v, and the serial script's is %v", i+1, b[i], a[i])
		}
	}
	return nil
}

func numbers(table string) []float64 {
	var found []float64
	for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", "[", " ", "]", " ").Replace(table)) {
		if x, err := strconv.ParseFloat(word, 64); err == nil {
			found = append(found, x)
		}
	}
	return found
}
