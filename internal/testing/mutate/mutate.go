// Package mutate takes a serial script and a seed, and gives another script to test the compiler with.
//
// A compiler's wrong answers come less from odd loops than from an ordinary loop in a context that nobody thought of.
// So a mutant is a script in which one loop, the focus, has been given some:
//
//   - a refactoring changes how the loop is written, and not what the script prints, line numbers apart;
//   - a plant adds work on the loop's rows that hides a hazard, and prints what that work finds;
//   - a repetition runs the loop again, over whatever the first run left.
//
// Each mutant is its own oracle, so it needs only to compile and to behave the same on every run. Every step is
// type-checked, and is dropped if it fails. Plants depend on the order of the rows, so the focus is never a loop
// over a map; one over a slice in a map's order is left for the oracle to discard.
package mutate

import (
	"fmt"
	"go/format"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/testing/source"
	"github.com/makeparallel/makeparallel/internal/testing/template"
)

// Options choose one mutant of a script.
type Options struct {
	Seed uint64
	// Lines holds those of the loops that are worth being the focus. If it is empty, any outermost loop is.
	Lines []int
	// Omit lists steps to leave out, by Step.Index. The others stay as like themselves as they can.
	Omit []int
	// SameMeaning allows only refactorings.
	SameMeaning bool
}

// A Mutant is a script, and how it came about.
type Mutant struct {
	Source string
	Others map[string]string // if it has become a module, the rest of that, by slash-separated path
	Steps  []Step
}

// A Step is a mutation that was made.
type Step struct {
	Index int
	Name  string // of the mutation, and then of the parts that it chose
}

// A mutation edits the script, or returns no edits if it finds no place to.
type mutation struct {
	name   string
	weight int
	edit   func(*mutator) []source.Edit
}

type mutator struct {
	*rand.Rand // of the current step
	view
	parser *script.Parser

	// What the current step adds to its edits.
	suffix  string     // of its new names
	parts   []string   // that it chose
	follows []mutation // without which its hazard would not show
	others  map[string]string
}

// Wants would no longer hold, and nor might directives.
var claims = regexp.MustCompile(`// want .*|//makeparallel:(require|pure).*`)

// New returns a mutant of a script that is one file and imports only the standard library.
// If the script has no loop that could be the focus, the mutant has no steps.
func New(text string, o Options) (Mutant, error) {
	parser, done := source.Parser()
	defer done()
	m := &mutator{parser: parser}
	m.reseed(o.Seed, 0)
	if err := m.load(claims.ReplaceAllString(text, "")); err != nil {
		return Mutant{}, err
	}
	if !m.chooseFocus(o.Lines) {
		return Mutant{Source: text}, nil
	}

	var agenda [][]mutation
	if !o.SameMeaning {
		agenda = slices.Repeat([][]mutation{plants}, []int{0, 1, 1, 1, 1, 1, 2, 2}[m.IntN(8)])
		if m.chance(20) {
			agenda = slices.Insert(agenda, 0, []mutation{furtherPass})
		}
		if m.chance(10) {
			agenda = append(agenda, []mutation{repetition})
		}
	}
	agenda = append(agenda, slices.Repeat([][]mutation{refactorings}, m.IntN(3)+max(0, 2-2*len(agenda)))...)

	// Indexes are spaced so that a step's followers do not move the others'.
	const spacing = 10
	var mutant Mutant
	var last []int // the steps that make a module, which cannot be type-checked here and so end the mutant
	run := func(index int, from []mutation) {
		if name := m.step(o.Seed, index, from); name != "" {
			mutant.Steps = append(mutant.Steps, Step{index, name})
		}
	}
	for i, from := range agenda {
		index := spacing * (i + 1)
		if slices.Contains(o.Omit, index) {
			continue
		}
		run(index, from)
		for j, next := range m.follows {
			if next.name == export.name {
				last = append(last, index+j+1)
			} else if !slices.Contains(o.Omit, index+j+1) {
				run(index+j+1, []mutation{next})
			}
		}
	}
	if m.reseed(o.Seed, 2); m.chance(2) {
		last = append(last, 1)
	}
	if last != nil && !slices.Contains(o.Omit, last[0]) {
		run(last[0], []mutation{export})
	}
	formatted, err := format.Source([]byte(strings.Replace(m.text, focusMark, "", 1)))
	mutant.Source, mutant.Others = string(formatted), m.others
	return mutant, err
}

// reseed gives a step random numbers and names of its own, which do not depend on the steps before it.
func (m *mutator) reseed(seed uint64, index int) {
	m.Rand, m.suffix = rand.New(rand.NewPCG(seed, uint64(index))), "_"+strconv.Itoa(index)
}

// step tries mutations until one applies, and returns its name, or "" if none did.
func (m *mutator) step(seed uint64, index int, from []mutation) string {
	m.reseed(seed, index)
	for range 6 {
		mu := m.weighted(from)
		m.parts, m.follows = nil, nil
		edits := mu.edit(m)
		if edits == nil {
			continue
		}
		if text := source.Apply(m.file, edits...); m.others != nil {
			m.text = text
		} else if m.load(text) != nil {
			continue
		}
		if m.parts == nil {
			return mu.name
		}
		return fmt.Sprintf("%s (%s)", mu.name, strings.Join(m.parts, ", "))
	}
	m.follows = nil
	return ""
}

func (m *mutator) weighted(from []mutation) mutation {
	total := 0
	for _, mu := range from {
		total += mu.weight
	}
	n := m.IntN(total)
	for ; n >= from[0].weight; from = from[1:] {
		n -= from[0].weight
	}
	return from[0]
}

func (m *mutator) chance(percent int) bool { return m.IntN(100) < percent }

// follow makes it likely that another mutation comes next.
func (m *mutator) follow(percent int, next mutation) {
	if m.chance(percent) {
		m.follows = append(m.follows, next)
	}
}

// oneOf returns an item at random, or the zero value if there is none.
func oneOf[T any](m *mutator, items []T) (item T) {
	if len(items) > 0 {
		item = items[m.IntN(len(items))]
	}
	return item
}

// form chooses among alternatives that each have a name before a colon, and notes the name.
func (m *mutator) form(alternatives ...string) string {
	name, text, _ := strings.Cut(oneOf(m, alternatives), ":")
	m.parts = append(m.parts, name)
	return strings.TrimPrefix(text, " ")
}

// expand fills in a template. The pairs are placeholders and their texts, which come from the script and are not expanded.
func (m *mutator) expand(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(template.Name(template.Choose(m.Rand, text), m.suffix))
}
