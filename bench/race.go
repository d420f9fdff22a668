package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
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
	want    string // its output, if that is not the first contestant's
	seconds []float64
	peak    int64
}

func (c *contestant) median() float64 {
	return slices.Sorted(slices.Values(c.seconds))[len(c.seconds)/2]
}

// race runs the contestants in turn, so that a slow spell of the machine falls on all, and holds each result against the first's.
func race(contestants []*contestant) error {
	var want string
	for range *rounds {
		for i, c := range contestants {
			got, err := c.run()
			switch {
			case err != nil:
			case c.want != "":
				if got != c.want {
					err = errors.New("its output is not as expected")
				}
			case i == 0:
				want = got
			case c.peer:
				err = nearly(want, got)
			case got != want:
				err = errors.New("its output is not the serial script's")
			}
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	return nil
}

func (c *contestant) run() (string, error) {
	var said strings.Builder
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "INPUT="+c.args[len(c.args)-1]), &said
	if !c.peer { // What a script writes is part of its result.
		var err error
		if cmd.Dir, err = os.MkdirTemp("", "makeparallel-bench-"); err != nil {
			return "", err
		}
		defer os.RemoveAll(cmd.Dir)
	}
	peak.Forget()
	began := time.Now()
	out, err := cmd.Output()
	seconds := time.Since(began).Seconds()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, &said)
	}
	if words := strings.Fields("none " + said.String()); c.peer { // its own time leaves out Python's start
		seconds, err = strconv.ParseFloat(words[len(words)-1], 64)
	}
	c.seconds, c.peak = append(c.seconds, seconds), max(c.peak, peak.Of(cmd.ProcessState))
	if err != nil || c.peer {
		return string(out), err
	}
	digests, err := digestsOf(cmd.Dir)
	return string(out) + digests, err
}

// digestsOf returns a line for each file in a folder.
func digestsOf(dir string) (string, error) {
	files, err := os.ReadDir(dir)
	lines := ""
	for _, file := range files {
		data, readErr := os.ReadFile(filepath.Join(dir, file.Name()))
		lines, err = lines+fmt.Sprintf("%s:%x\n", file.Name(), sha256.Sum256(data)), errors.Join(err, readErr)
	}
	return lines, err
}

// nearly compares the numbers in two tables. Peers reorder float sums, so their last digits differ.
func nearly(want, got string) error {
	a, b := numbers(want), numbers(got)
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
	for word := range strings.FieldsSeq(strings.ReplaceAll(table, ",", " ")) {
		if x, err := strconv.ParseFloat(word, 64); err == nil {
			found = append(found, x)
		}
	}
	return found
}
