// Package summary takes a function of a library that the table does not describe, and gives a description of it from
// its source: what it reads, writes, keeps and calls, and whether it ends.
//
// Work goes bottom-up, a package at a time, and only on demand. Within its own package a function is followed call by
// call, by the same points-to analysis as the script; a call into another package is modelled by that function's line
// or summary. So a summary depends on nothing but the source below it, and can be kept from one run to the next.
//
// A function is opaque if it does anything that a description cannot say, such as changing a package's variable,
// starting a goroutine or using package unsafe, or if it is past a budget. Budgets are counted in steps and bytes, and
// a summary is charged the same whether it is computed or found in the cache, so every machine gives the same plan.
package summary

import (
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/script"
)

const (
	// functionSteps and functionFrames bound the solver's work on one function.
	functionSteps  = 150_000
	functionFrames = 400
	// programSteps and programBytes bound the solver's work for one script, and the source that is type-checked for it.
	programSteps = 5_000_000
	programBytes = 5 << 20
)

// Summaries describes the libraries of one script. It is not safe for concurrent use.
type Summaries struct {
	script *script.Program
	pure   *analysis.Vouchers
	cache  *cache

	sources map[string]*source
	entries map[key]*entry

	// What the script has asked for, and what that has cost.
	answers map[key]*library.Func
	steps   int
	bytes   int64
	charged map[string]bool
}

// A key names a function, and whether what it returns is left out of account. See escapes.
type key struct {
	Path, Name string
	inside     bool
}

// An entry is a summary with what it takes to compute.
type entry struct {
	Func     *library.Func
	Steps    int
	Packages []string // whose source is read
}

// New returns the summaries for the libraries that p imports. They are kept in the folder dir, unless that is "".
// The functions that pure covers are taken to be so, wherever they are called.
func New(p *script.Program, pure *analysis.Vouchers, dir string) *Summaries {
	if pure != nil { // What the user claims for this run must not outlast it.
		dir = ""
	}
	return &Summaries{
		script: p, pure: pure, cache: newCache(dir),
		sources: map[string]*source{}, entries: map[key]*entry{}, answers: map[key]*library.Func{}, charged: map[string]bool{},
	}
}

func keyOf(fn *types.Func) key { return key{Path: fn.Pkg().Path(), Name: library.MemberName(fn)} }

func opaque(why string) *library.Func { return &library.Func{Why: why} }

// Of describes a function that the script calls. The answer is never nil, and never changes.
func (s *Summaries) Of(ref *ir.FuncRef) *library.Func {
	k := keyOf(ref.Object)
	if s.answers[k] != nil {
		return s.answers[k]
	}
	if !s.charged[k.Path] && s.bytes > programBytes || s.steps > programSteps {
		s.answers[k] = opaque("the script uses more of its libraries than can be read")
		return s.answers[k]
	}
	e := s.entry(k)
	s.answers[k], s.steps = e.Func, s.steps+e.Steps
	for _, path := range e.Packages {
		if !s.charged[path] {
			s.charged[path], s.bytes = true, s.bytes+s.script.Library(path).Size()
		}
	}
	return e.Func
}

// FromSource summarises a function of a library even if the table describes it. Its name is Func or Type.Method.
func (s *Summaries) FromSource(path, name string) *library.Func {
	return s.entry(key{Path: path, Name: name}).Func
}

// Save keeps the summaries that are new for later runs. A failure only makes those slower.
func (s *Summaries) Save() error { return s.cache.save() }

func (s *Summaries) entry(k key) *entry {
	if s.entries[k] != nil {
		return s.entries[k]
	}
	from := s.script.Library(k.Path)
	if from == nil {
		return &entry{Func: opaque("nothing describes it")}
	}
	if s.entries[k] = s.cache.find(from, k); s.entries[k] == nil {
		s.entries[k] = s.compute(from, k)
		s.cache.add(from, k, s.entries[k])
	}
	return s.entries[k]
}

// A source is a library as it is lowered from its text.
type source struct {
	*analysis.Facts
	err error
}

func (s *Summaries) open(from *script.Library) *source {
	if s.sources[from.Path] == nil {
		opened, err := s.script.Open(from)
		if s.sources[from.Path] = (&source{err: err}); err == nil {
			s.sources[from.Path].Facts = analysis.New(lower.New(opened))
		}
	}
	return s.sources[from.Path]
}

// find returns the function that k names.
func (src *source) find(k key) *types.Func {
	receiver, name, isMethod := strings.Cut(k.Name, ".")
	object := src.Script.Main.Types.Scope().Lookup(receiver)
	if isMethod && object != nil {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, object.Pkg(), name)
	}
	fn, _ := object.(*types.Func)
	return fn
}

func (s *Summaries) compute(from *script.Library, k key) *entry {
	j := &job{Summaries: s, source: s.open(from), key: k, entry: &entry{Packages: []string{k.Path}}}
	if j.err != nil {
		j.Func = opaque("its package cannot be read")
	} else if fn := j.find(k); fn == nil {
		j.Func = opaque("it is not declared at the top level of its package")
	} else {
		j.Func = j.summarise(fn)
	}
	return j.entry
}

// A job is the computing of one entry.
type job struct {
	*Summaries
	*source
	*entry
	key    key
	needed []*entry
	mixed  bool // a type parameter may be a string or bytes, so a conversion may or may not copy
}

// need returns the summary of a function that this one rests on, and adds its cost to this one's.
func (j *job) need(k key) *library.Func {
	e := j.Summaries.entry(k)
	if !slices.Contains(j.needed, e) {
		j.needed, j.Steps = append(j.needed, e), j.Steps+e.Steps
		for _, path := range e.Packages {
			if !slices.Contains(j.Packages, path) {
				j.Packages = append(j.Packages, path)
			}
		}
	}
	return e.Func
}

// describe returns the description of a function that the library calls, or nil if it is one of its own.
func (j *job) describe(ref *ir.FuncRef) *library.Func {
	fn := ref.Object
	if j.pure.Covers(fn) {
		return library.Vouched()
	}
	if spec := library.Describe(fn, ref.Version); spec != nil || j.Package(fn.Pkg()) != nil {
		return spec
	}
	if j.Steps > programSteps {
		return opaque("it is too large to analyse")
	}
	return j.need(keyOf(fn))
}

func (j *job) summarise(fn *types.Func) (spec *library.Func) {
	// Libraries use more of the language than scripts do. A fault in lowering one costs only its summary.
	defer func() {
		if recover() != nil {
			spec = opaque("its source cannot be followed")
		}
	}()
	ref := j.Ref(fn)
	var ok bool
	if ref.TypeArgs, ok = j.standIns(lower.TypeParams(fn)); !ok {
		return opaque("it is generic over types that have nothing in common")
	}
	body := j.Program.Func(ref)
	if body == nil {
		return opaque("it runs code that is not written in Go")
	} else if len(body.Params) > library.MaxArgs {
		return opaque("it has too many parameters")
	}
	config := pointsto.Config{Describe: j.describe, MaxSteps: functionSteps, MaxFrames: functionFrames, Strings: true}
	points, params, err := pointsto.AnalyzeAlone(j.Program, body, config)
	if j.Steps += points.Steps; err != nil {
		return opaque(err.Error())
	}
	a := &abstraction{job: j, points: points, params: params, spec: library.Plain()}
	return a.describe()
}
