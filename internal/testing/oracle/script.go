// Package oracle holds generated programs against the scripts that they came from.
//
// The corpus is testdata/corpus, and adding a script is adding one file there. Comments in the file,
// each on a line of its own, say how it is run:
//
//	//oracle:input KIND HOW   a kind of inputs.Write, or random-FORMAT, given as arg or stdin; by default, weather stdin
//	//oracle:anyorder         the order of its output's lines is open
//	//oracle:floats           also run it where multiplies and adds are fused
//	//oracle:reassociate      compile it with -reassociate; its sums must need no rounding
//	//oracle:data FILE        its data description, beside it
//
// The input's path is also in $INPUT.
//
// Every script asserts its plan. Each parallel loop, and each loop that a hazard must keep serial, has a comment
// with the modes of its pieces, the most ordered first. Any regular expressions must match what the plan says of that
// line, which may also be that of a variable or a task. They name the script's own variables, not the plan's wording.
//
//	for in.Scan() { // want ordered+reduce "ordered: .*total"
//	for in.Scan() { // want serial `r\.Len`
//
// TestPlans checks those alone, and builds nothing. With -update it rewrites the modes, for review in a diff.
//
//	go test ./internal/testing/oracle -run Plans
//
// TestCorpus also runs the programs. To try one script on every combination of input and settings:
//
//	go test ./internal/testing/oracle -run 'Corpus/scripts/weather$' -full
//
// TestRandom does the same for the scripts of package random. To try many, and to shrink one that fails:
//
//	go test ./internal/testing/oracle -run Random -v -programs 2000 -timeout 2h
//	go test ./internal/testing/oracle -run Random -seed 1234 -programs 1 -shrink
package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Script is a serial program of one file that imports only the standard library.
type Script struct {
	Name        string
	Source      string // compiled as main.go
	Input       string // a kind of inputs.Write
	Stdin       bool   // the input is standard input, not an argument
	AnyOrder    bool
	Floats      bool
	Reassociate bool
	Data        string // path of its data description, or ""
	Wants       []Want
}

// Read reads a script of the corpus.
func Read(path string) (*Script, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &Script{Name: strings.TrimSuffix(filepath.Base(path), ".go"), Source: string(text), Input: "weather", Stdin: true}
	for i, line := range strings.Split(s.Source, "\n") {
		if setting, ok := strings.CutPrefix(line, "//oracle:"); ok {
			err = s.set(strings.Fields(setting), filepath.Dir(path))
		} else if _, text, ok := strings.Cut(line, wantMark); ok {
			var w Want
			w, err = parseWant(text)
			w.File, w.Line = "main.go", i+1
			s.Wants = append(s.Wants, w)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	return s, nil
}

func (s *Script) set(words []string, dir string) error {
	switch {
	case len(words) == 3 && words[0] == "input" && (words[2] == "stdin" || words[2] == "arg"):
		s.Input, s.Stdin = words[1], words[2] == "stdin"
	case len(words) == 2 && words[0] == "data":
		s.Data = filepath.Join(dir, words[1])
	case len(words) == 1 && words[0] == "anyorder":
		s.AnyOrder = true
	case len(words) == 1 && words[0] == "floats":
		s.Floats = true
	case len(words) == 1 && words[0] == "reassociate":
		s.Reassociate = true
	default:
		return fmt.Errorf("unknown setting %q; see the documentation of package oracle", words)
	}
	return nil
}
