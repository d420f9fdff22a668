package verify

import (
	"fmt"
	"slices"
	"strings"
)

// A verdict says how one part of the parallel program's outcome stands to the script's. Later ones are worse.
type verdict int

const (
	same       verdict = iota
	uncompared         // it differs, but so do the script's own runs
	different
)

// A finding is a verdict with its explanation, which for the same part may be empty.
type finding struct {
	verdict
	text string
}

// compare holds got against the versions that runs of the serial script gave. It is the same if any of them is.
func compare(name string, versions []*part, got *part, f filter) (finding, error) {
	if slices.ContainsFunc(versions, got.equal) {
		return finding{}, nil
	}
	alike := slices.DeleteFunc(slices.Clone(versions), func(p *part) bool { return p.describeState() != got.describeState() })
	if len(alike) == 0 {
		verdict := different
		if slices.ContainsFunc(versions, func(p *part) bool { return p.describeState() != versions[0].describeState() }) {
			verdict = uncompared
		}
		return finding{verdict, fmt.Sprintf("%s differs\n  serial    %s\n  parallel  %s", name, versions[0].describeState(), got.describeState())}, nil
	}
	var texts []*text
	for _, p := range append(alike, got) {
		t, err := readText(p, f)
		if err != nil {
			return finding{}, err
		}
		texts = append(texts, t)
	}
	return compareTexts(name, texts[:len(alike)], texts[len(alike)]), nil
}

func compareTexts(name string, versions []*text, got *text) finding {
	first := versions[0]
	all := func(holds func(*text) bool) bool {
		return !slices.ContainsFunc(versions, func(t *text) bool { return !holds(t) })
	}
	at := firstDifference(first.lines, got.lines)
	switch {
	case slices.ContainsFunc(versions, func(t *text) bool { return slices.Equal(t.lines, got.lines) }):
		return finding{}
	case all(func(t *text) bool { return slices.Equal(t.lines, first.lines) }):
		return finding{different, describe(name, first, got, at)}
	}

	// The script differs from itself, but the lines that all its runs have must be there.
	common := tally(first.lines)
	for _, t := range versions[1:] {
		counts := tally(t.lines)
		for line := range common {
			common[line] = min(common[line], counts[line])
		}
	}
	counts := tally(got.lines)
	if i := slices.IndexFunc(first.lines, func(line uint64) bool { return counts[line] < common[line] }); i >= 0 {
		return finding{different, fmt.Sprintf("%s differs: the parallel program lacks the script's line %d\n  serial    %.200q", name, i+1, first.line(i))}
	}
	steady := 0
	for _, count := range common {
		steady += count
	}
	switch {
	case !all(func(t *text) bool { return len(t.lines) == steady }):
		return finding{uncompared, fmt.Sprintf("%s\n  %d of its %d lines vary between the script's own runs",
			describe(name, first, got, at), len(first.lines)-steady, len(first.lines))}
	case len(got.lines) != steady:
		return finding{different, fmt.Sprintf("%s differs: the script writes %d lines, and the parallel program %d", name, steady, len(got.lines))}
	}
	if at := firstCrossing(versions, got); at >= 0 {
		return finding{uncompared, describe(name, first, got, at) + "\n  the script's own order varies, but none of its runs had this one"}
	}
	return finding{same, fmt.Sprintf("the script differs from itself in the order of %s, as a map's order does; all %d lines were compared, "+
		"and their order wherever the script's runs agree", name, steady)}
}

// firstCrossing takes texts that have the same lines in different orders. A boundary is a place that no line crosses
// from one version to another, such as the end of a loop over a map. If a line of got crosses one, the result is
// the index that follows the boundary before; otherwise it is -1. Sums of hashes stand for the sets of lines so far.
func firstCrossing(versions []*text, got *text) int {
	sums, sum, start := make([]uint64, len(versions)), uint64(0), 0
	for i, line := range got.lines {
		sum += line
		for v, t := range versions {
			sums[v] += t.lines[i]
		}
		if slices.Min(sums) == slices.Max(sums) {
			if sum != sums[0] {
				return start + firstDifference(versions[0].lines[start:], got.lines[start:])
			}
			start = i + 1
		}
	}
	return -1
}

func tally(lines []uint64) map[uint64]int {
	counts := map[uint64]int{}
	for _, line := range lines {
		counts[line]++
	}
	return counts
}

func firstDifference[T comparable](a, b []T) int {
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return at
}

// describe shows a line of both texts, from a little before where they part.
func describe(name string, serial, parallel *text, at int) string {
	a, b := serial.line(at), parallel.line(at)
	from := max(firstDifference([]byte(a), []byte(b))-60, 0)
	show := func(line string) string {
		if line == "" {
			return "(the end)"
		}
		return strings.Repeat("...", min(from, 1)) + fmt.Sprintf("%.140q", line[from:])
	}
	return fmt.Sprintf("%s differs at line %d\n  serial    %s\n  parallel  %s", name, at+1, show(a), show(b))
}
