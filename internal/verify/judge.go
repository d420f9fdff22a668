package verify

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// judge compares every part of the parallel program's outcome with the script's. It returns the
// findings that have something to say, the worst first, and stops at the first part that is different.
func judge(serials []*outcome, parallel *outcome, f filter) ([]finding, error) {
	runs := pairNames(append(slices.Clip(serials), parallel))
	names := map[string]bool{}
	for _, parts := range runs {
		for name := range parts {
			names[name] = true
		}
	}
	var findings []finding
	for _, name := range slices.SortedFunc(maps.Keys(names), streamsFirst) {
		var versions []*part
		for _, parts := range runs {
			versions = append(versions, parts[name])
		}
		f.errorOutput = name == stderr
		found, err := compare(name, versions[:len(serials)], versions[len(serials)], f)
		if err != nil || found.verdict == different {
			return []finding{found}, err
		} else if found.text != "" {
			findings = append(findings, found)
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int { return int(b.verdict - a.verdict) })
	return findings, nil
}

// streamsFirst puts first the parts that best explain a difference in the others.
func streamsFirst(a, b string) int {
	rank := func(name string) int { return slices.Index([]string{exitStatus, stdout, stderr}, name) }
	return cmp.Or(rank(b)-rank(a), strings.Compare(a, b))
}

// number matches what varies in the name of a temporary file, or of one that is named by the clock.
var number = regexp.MustCompile(`[0-9]+`)

// pairNames returns the parts of the script's runs and, last, of the parallel program's. If the script names files anew on each
// run, the digits are left out of the first element of each path that varies, so that such files are compared too:
// out/tmp81734/part-1 becomes out/tmp*/part-1. Files that then share a name are paired in the order of their digests.
func pairNames(outcomes []*outcome) []map[string]*part {
	serials := outcomes[:len(outcomes)-1]
	runsWith := map[string]int{} // for each path and each folder above it
	for _, o := range serials {
		seen := map[string]bool{}
		for name := range o.parts {
			for _, prefix := range prefixes(name) {
				if !seen[prefix] {
					seen[prefix] = true
					runsWith[prefix]++
				}
			}
		}
	}
	varies := slices.Min(slices.Collect(maps.Values(runsWith))) < len(serials)

	var runs []map[string]*part
	for _, o := range outcomes {
		if !varies {
			runs = append(runs, o.parts)
			continue
		}
		parts, uses := map[string]*part{}, map[string]int{}
		for _, name := range slices.SortedFunc(maps.Keys(o.parts), func(a, b string) int {
			return cmp.Or(cmp.Compare(o.parts[a].digest, o.parts[b].digest), strings.Compare(o.parts[a].state, o.parts[b].state))
		}) {
			paired, above := name, prefixes(name)
			if i := slices.IndexFunc(above, func(prefix string) bool { return runsWith[prefix] < len(serials) }); i >= 0 {
				start, end := strings.LastIndexByte(above[i], '/')+1, len(above[i])
				paired = name[:start] + number.ReplaceAllString(name[start:end], "*") + name[end:]
			}
			if uses[paired]++; uses[paired] > 1 {
				paired = fmt.Sprintf("%s (%d)", paired, uses[paired])
			}
			parts[paired] = o.parts[name]
		}
		runs = append(runs, parts)
	}
	return runs
}

// prefixes returns the paths of the folders above name, outermost first, and then name.
func prefixes(name string) []string {
	var all []string
	for i := range len(name) {
		if name[i] == '/' {
			all = append(all, name[:i])
		}
	}
	return append(all, name)
}
