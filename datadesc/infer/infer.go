// Package infer takes data files, and gives a draft: a description with a source
// for each table among them, a script that declares their rows, and notes.
//
// It reads every row, with the reader that the generated program will use,
// because the only missing value may be far down. A draft never loses or changes
// a value without a note. What the files leave open, such as the order of day
// and month, it leaves as text and does not choose.
//
//	look.go     what the start of each file shows; header.go, whether a row names the columns
//	tables.go   which files are one table
//	profile.go  reading every row; columns.go, into a shape (shape.go) for each column
//	evidence.go what a shape knows of its texts, as numbers.go and times.go
//	choose.go   from shapes to types; split.go, to split_by
//	writing.go  the description and the script
package infer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Result is a draft.
type Result struct {
	YAML  string   // the description
	Go    string   // a script that declares the rows, and counts them
	Notes []string // what the user should check or decide
}

// Text returns the description with the script in a closing comment, so that
// it can be saved as it is.
func (r *Result) Text() string {
	var text strings.Builder
	text.WriteString(r.YAML + "\n# A script to start from:\n#\n")
	for line := range strings.Lines(r.Go) {
		text.WriteString(strings.TrimRight("# "+line, " \n") + "\n")
	}
	return text.String()
}

// A draft is what is known of one table so far.
type draft struct {
	variable string
	files    []*file
	patterns []string // that match just those files
	dialect

	columns    []*column
	gaps       bool                  // see summary
	candidates map[string]*candidate // for splitBy, by their columns' names
	splitBy    *column
	notes      []string
}

func (d *draft) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.notes[max(len(d.notes)-mostRepeats, 0):], note) {
		d.notes = append(d.notes, note)
	}
}

// mostRepeats is how many files or columns get a note of one kind, before the rest are counted.
const mostRepeats = 10

// Draft describes the files, which are paths, folders or patterns.
func Draft(arguments []string) (*Result, error) {
	if len(arguments) == 0 {
		return nil, errors.New("name the files to describe")
	}
	drafts, err := findTables(arguments)
	if err != nil {
		return nil, err
	}
	for _, d := range drafts {
		if err := d.profile(); err != nil {
			return nil, err
		}
		if d.chooseTypes(); len(d.columns) == 0 {
			return nil, fmt.Errorf("%s: the file has no columns, so there is nothing to describe", d.files[0].path)
		}
		d.chooseSplit()
	}
	return write(drafts)
}
