// Package explain shows a plan: as the script's own listing, as JSON, or as a page.
package explain

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// An Explanation is a plan laid over the script as the user wrote it.
type Explanation struct {
	plan    *plan.Plan
	sources []*sourceFile // all the user's files
	files   []*sourceFile // those that are shown
	notes   []*note
}

type sourceFile struct {
	name  string // as positions give it
	title string
	lines []string
}

// A note is what is said about one loop or variable.
type note struct {
	file          *sourceFile // nil if it is not one that is shown
	line, endLine int
	Place, Title  string
	Details       []string
	Parallel      bool
	Flow          []box // its row of the stage graph
}

type box struct {
	Name, Text string
	Many       bool // it runs on every core
}

// New explains the plan that the compiler made for the original program.
// The script's files are shown, and those of its helpers that the plan mentions.
func New(original *script.Program, p *plan.Plan) *Explanation {
	e := &Explanation{plan: p}
	for _, pkg := range slices.Backward(original.Packages) {
		for _, file := range pkg.Files {
			if !pkg.Own {
				break
			}
			f := &sourceFile{name: file.Name, title: file.Name}
			if pkg != original.Main {
				f.title = pkg.Types.Path() + "/" + file.Name
			}
			for line := range strings.Lines(string(file.Text)) {
				f.lines = append(f.lines, strings.TrimRight(line, "\r\n"))
			}
			e.files = append(e.files, f)
		}
	}
	for _, s := range p.Sources {
		e.add(s.Pos, s.Name, &note{Title: s.Summary(), Parallel: true, Flow: sourceFlow(s)})
	}
	for _, v := range p.Variables {
		e.add(v.Pos, v.Name, &note{Title: v.Summary(), Parallel: v.Chunked || v.Partitioned, Flow: variableFlow(v)})
	}
	for _, l := range p.Loops {
		lines := l.Lines()
		e.add(l.Pos, "for", &note{Title: lines[0], Details: lines[1:], Parallel: l.Mode != plan.Serial, endLine: l.End.Line, Flow: loopFlow(l)})
	}
	for _, n := range p.Notes {
		e.add(n.Pos, "", &note{Title: n.Text})
	}
	for _, s := range p.Specialised {
		e.add(s.Pos, "", &note{Title: s.Summary()})
	}
	slices.SortStableFunc(e.notes, func(a, b *note) int {
		if a.file != b.file {
			return slices.Index(e.files, a.file) - slices.Index(e.files, b.file)
		}
		return a.line - b.line
	})
	e.sources = slices.Clone(e.files)
	e.files = slices.DeleteFunc(e.files, func(f *sourceFile) bool {
		return f.title != f.name && !slices.ContainsFunc(e.notes, func(n *note) bool { return n.file == f })
	})
	return e
}

// add files a note. Positions have base names, so between files of one name it takes the one that has word there.
func (e *Explanation) add(pos token.Position, word string, n *note) {
	n.line, n.Place = pos.Line, fmt.Sprint(pos.Filename, ":", pos.Line)
	for _, f := range e.files {
		if f.name == pos.Filename && 1 <= pos.Line && pos.Line <= len(f.lines) {
			if line := f.lines[pos.Line-1]; n.file == nil || strings.HasPrefix(line[min(max(pos.Column-1, 0), len(line)):], word) && word != "" {
				n.file = f
			}
		}
	}
	e.notes = append(e.notes, n)
}

func (e *Explanation) summary() string {
	var parallel []string
	for _, l := range e.plan.Loops {
		if l.Mode != plan.Serial {
			parallel = append(parallel, fmt.Sprintf("%s:%d (%s)", l.Pos.Filename, l.Pos.Line, l.Mode))
		}
	}
	if len(parallel) == 0 {
		return "No loop runs in parallel."
	}
	return fmt.Sprintf("Loops that run in parallel, %d of %d: %s.", len(parallel), len(e.plan.Loops), strings.Join(parallel, ", "))
}

func sourceFlow(s plan.Source) []box {
	return []box{{"read", s.Format + " files", true}, {"convert", strings.Join(s.Converted, ", "), true}, {"rows", s.Name, true}}
}

func variableFlow(v plan.Variable) []box {
	switch {
	case !v.Chunked || v.Key == "":
		return nil
	case v.Shuffle:
		return []box{{"shuffle", "by " + v.Key, true}, {"groups", v.Name, true}}
	}
	return []box{{"split each file", "by " + v.Key, true}, {"groups", v.Name, true}}
}

func loopFlow(l *plan.Loop) []box {
	if l.Mode == plan.Serial {
		return nil
	}
	prepare := box{"prepare", "each chunk", true}
	if len(l.Columns) > 0 {
		prepare.Text = "columns " + strings.Join(l.ColumnNames(), ", ")
	}
	flow := []box{{"chunks", l.Source, true}, prepare}
	for _, p := range l.Pieces {
		commit := box{"commit, " + string(p.Mode), strings.Join(p.State, ", "), p.Mode != plan.Ordered}
		if p.Key != "" {
			commit.Text += " by " + p.Key
		}
		flow = append(flow, commit)
	}
	return flow
}
