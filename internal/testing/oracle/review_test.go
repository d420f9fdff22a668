package oracle

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var linePosition = regexp.MustCompile(`(?m)^//line .*\n|\.go:\d+(:\d+)?|\bline \d+`)

// A reviewer of the generated code should see a comment that was added to the script, and no more.
func TestCommentChangesOnlyPositions(t *testing.T) {
	const comment = "// A remark that the author has added."
	statement := regexp.MustCompile(`(?m)^(func |\t+for )`)
	for _, name := range []string{"scripts/pems", "scripts/sales", "scripts/tasks", "scripts/words", "specialised/generics", "tables/report", "kernels/sums"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := read(t, filepath.Join(*corpus, name+".go"))
			generate := func() map[string][]string {
				pair, err := Compile(s)
				if err != nil {
					t.Fatal(err)
				}
				files := map[string][]string{}
				for name, text := range pair.parallel.files {
					for line := range strings.Lines(linePosition.ReplaceAllString(string(text), "")) {
						// Gofmt puts an empty line of comment between a doc comment and a directive.
						if line = strings.Join(strings.Fields(line), " "); line != comment && line != "" && line != "//" {
							files[name] = append(files[name], line)
						}
					}
				}
				return files
			}
			before := generate()
			s.Source = statement.ReplaceAllString(s.Source, comment+"\n$1")
			if after := generate(); !maps.EqualFunc(before, after, slices.Equal) {
				for name, lines := range after {
					for i, line := range lines {
						if i >= len(before[name]) || line != before[name][i] {
							t.Fatalf("%s now has: %s", name, line)
						}
					}
				}
				t.Fatal("some generated text is gone")
			}
		})
	}
}

func TestSurprisesAreCommented(t *testing.T) {
	s := &Script{Source: `package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
)

type event struct {
	Hour, Size int
	Remark     string
}

type kept struct{ Size, Spare int }

func main() {
	var events []kept
	sizes := make([]int, 24)
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		var e event
		json.Unmarshal(in.Bytes(), &e)
		_ = sizes[e.Hour]
		events = append(events, kept{e.Size, 1})
	}
	for _, e := range events {
		fmt.Println(e.Size)
	}
}
`}
	pair, err := Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	text := slices.Concat(slices.Collect(maps.Values(pair.parallel.files))...)
	for _, want := range []string{`_ = .* // only for its panic`, `"Remark" /\* never read`, `// It leaves out Spare`} {
		if !regexp.MustCompile(want).Match(text) {
			t.Errorf("no match for %#q in:\n%s", want, text)
		}
	}
}
