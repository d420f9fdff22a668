package verify

import (
	"bufio"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"slices"
	"strings"
)

var seed = maphash.MakeSeed()

// A part is one thing that a run shows or leaves. Its bytes stay on disk, as they may be many.
type part struct {
	path  string
	size  int64
	lines []uint64 // hashes
}

func readPart(path string) (*part, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	p := &part{path: path}
	var hash maphash.Hash
	hash.SetSeed(seed)
	for r, open := bufio.NewReaderSize(f, 1<<16), false; ; {
		piece, err := r.ReadSlice('\n')
		hash.Write(piece)
		p.size += int64(len(piece))
		if open = open || len(piece) > 0; open && err != bufio.ErrBufferFull {
			p.lines, open = append(p.lines, hash.Sum64()), false
			hash.Reset()
		}
		if err == io.EOF {
			return p, nil
		} else if err != nil && err != bufio.ErrBufferFull {
			return nil, err
		}
	}
}

// line returns the text of a line, counted from zero, or "" past the end.
func (p *part) line(n int) string {
	f, err := os.Open(p.path)
	if err != nil {
		return err.Error()
	}
	defer f.Close()
	var text string
	for r := bufio.NewReader(f); n >= 0; n-- {
		text, _ = r.ReadString('\n')
	}
	return text
}

// compare holds got against the versions that runs of the serial script gave. Where those vary, it asks
// only for what they agree on: the lines that all have, the order of those lines, and the number of lines.
func compare(name string, versions []*part, got *part) (caveat, difference string) {
	first := versions[0]
	all := func(holds func(*part) bool) bool {
		return !slices.ContainsFunc(versions, func(p *part) bool { return !holds(p) })
	}
	if all(func(p *part) bool { return slices.Equal(p.lines, first.lines) }) {
		if slices.Equal(first.lines, got.lines) {
			return "", ""
		}
		at := firstDifference(first.lines, got.lines)
		return "", describe(name, first, at, got, at)
	}

	common := tally(first.lines)
	for _, p := range versions {
		counts := tally(p.lines)
		for line := range common {
			common[line] = min(common[line], counts[line])
		}
	}
	steady, steadyAt := keep(first.lines, common)
	ordered := all(func(p *part) bool { lines, _ := keep(p.lines, common); return slices.Equal(lines, steady) })
	caveat = fmt.Sprintf("the script differs from itself in %s, as map order or a clock can make it; %d of its %d lines were compared",
		name, len(steady), len(first.lines))
	if !ordered {
		caveat += ", in any order"
	}

	counts := tally(got.lines)
	for i, line := range steady {
		if counts[line] < common[line] {
			return "", fmt.Sprintf("%s differs: the parallel program lacks the script's line %d\n  serial    %.200q", name, steadyAt[i]+1, first.line(steadyAt[i]))
		}
	}
	if lines, linesAt := keep(got.lines, common); ordered && !slices.Equal(lines, steady) {
		at := firstDifference(lines, steady)
		return "", describe(name, first, steadyAt[at], got, linesAt[at])
	}
	if len(got.lines) != len(first.lines) && all(func(p *part) bool { return len(p.lines) == len(first.lines) }) {
		return "", fmt.Sprintf("%s differs: the script writes %d lines, and the parallel program %d", name, len(first.lines), len(got.lines))
	}
	return caveat, ""
}

func tally(lines []uint64) map[uint64]int {
	counts := map[uint64]int{}
	for _, line := range lines {
		counts[line]++
	}
	return counts
}

// keep returns the lines that counts has, no more often than it has them, and where they were.
func keep(lines []uint64, counts map[uint64]int) (kept []uint64, at []int) {
	taken := map[uint64]int{}
	for i, line := range lines {
		if taken[line] < counts[line] {
			taken[line]++
			kept, at = append(kept, line), append(at, i)
		}
	}
	return kept, at
}

func firstDifference[T comparable](a, b []T) int {
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return at
}

// describe shows two lines, from a little before where they part.
func describe(name string, serial *part, serialAt int, parallel *part, parallelAt int) string {
	a, b := serial.line(serialAt), parallel.line(parallelAt)
	if name == exitStatus {
		return fmt.Sprintf("%s differs\n  serial    %s\n  parallel  %s", name, a, b)
	}
	from := max(firstDifference([]byte(a), []byte(b))-60, 0)
	show := func(text string) string {
		if text == "" {
			return "(the end)"
		}
		return strings.Repeat("...", min(from, 1)) + fmt.Sprintf("%.140q", text[from:])
	}
	return fmt.Sprintf("%s differs at line %d\n  serial    %s\n  parallel  %s", name, serialAt+1, show(a), show(b))
}
