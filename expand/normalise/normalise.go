// Package normalise finds the facts about a script's loops: where their rows come from, what each statement reads and
// writes, and when each value can be computed. It changes nothing.
//
// Its interface is made of internal types: it is a part of the makeparallel command, not a library.
package normalise

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Analyze finds the facts about s. The user vouches for the functions that pure names, as pkg.Func or pkg.Type.Method.
func Analyze(s *script.Program, pure []string) (*iteration.Program, error) {
	directives, err := directive.Find(s)
	if err != nil {
		return nil, err
	}
	p := &iteration.Program{Program: lower.New(s), Directives: directives, Unsafe: unsafeImport(s) != nil}
	met := map[string]bool{}
	p.Points = pointsto.Analyze(p.Program, func(fn *types.Func) bool {
		i := slices.IndexFunc(pure, func(name string) bool { return names(name, fn) })
		if i >= 0 {
			met[pure[i]] = true
		}
		return i >= 0 || fn.Pos().IsValid() && slices.ContainsFunc(directives, func(d directive.Directive) bool {
			return d.Kind == directive.Pure && d.Node.(*ast.FuncDecl).Name.Pos() == fn.Pos()
		})
	})
	for _, name := range pure {
		if !met[name] {
			return nil, fmt.Errorf("-pure %s: the script calls no such function; write it as pkg.Func or pkg.Type.Method", name)
		}
	}
	a := &analyzer{Program: p}
	a.survey()
	for _, loop := range p.Loops {
		if loop.Refusal = a.excluded(loop); loop.Refusal == nil {
			loop.Iteration, loop.Refusal = a.iterationOf(loop)
		}
	}
	if unsafeImport(s) == nil {
		a.findReadAlls()
	}
	return p, nil
}

// names reports whether name, with the package given by its name or its path, is that of fn.
func names(name string, fn *types.Func) bool {
	if fn.Pkg() == nil {
		return false
	}
	suffix := "." + fn.Name()
	if recv := fn.Signature().Recv(); recv != nil && ir.NamedOf(recv.Type()) != nil {
		suffix = "." + ir.NamedOf(recv.Type()).Obj().Name() + suffix
	}
	return name == fn.Pkg().Name()+suffix || name == fn.Pkg().Path()+suffix
}

// An analyzer holds what all loops of a program need to know about the rest of it.
type analyzer struct {
	*iteration.Program
	sites    []pointsto.Site
	deferred pointsto.Effects // of all deferred calls
	adjusts  []pointsto.Site  // the statements that set a library's variable
}

// survey finds the loops and the program-wide facts.
func (a *analyzer) survey() {
	loops := map[ast.Node]*iteration.Loop{}
	for site := range a.Points.Sites() {
		a.sites = append(a.sites, site)
		s, fn := site.Stmt, site.Frame.Func
		a.Spawns = a.Spawns || s.Mode == ir.Spawned
		if s.Mode == ir.Deferred {
			a.deferred.Add(a.Points.Effects(site))
		}
		if s.Op == ir.Store && a.Points.Own(site).Adjusts {
			a.adjusts = append(a.adjusts, site)
		}
		if !a.editable(site) {
			continue
		}
		if call, ok := s.Node.(*ast.CallExpr); ok && creates(s) && !slices.Contains(a.Creates, call) {
			a.Creates = append(a.Creates, call)
		}
		if !s.IsLoop() {
			continue
		}
		if loops[s.Node] == nil {
			loops[s.Node] = &iteration.Loop{Func: fn, Stmt: s}
			a.Loops = append(a.Loops, loops[s.Node])
		}
		if loop := loops[s.Node]; loop.Stmt == s {
			loop.Frames = append(loop.Frames, site.Frame)
		} else if loop.Refusal == nil {
			loop.Func = nil
		}
	}
	slices.SortFunc(a.Loops, func(x, y *iteration.Loop) int {
		return plan.Compare(a.Script.Fset.Position(x.Stmt.Pos), a.Script.Fset.Position(y.Stmt.Pos))
	})
}

// editable reports whether the user wrote the statement.
func (a *analyzer) editable(site pointsto.Site) bool {
	if site.Stmt.Node == nil {
		return false
	}
	pkg, file := a.Script.FileOf(site.Stmt.Node.Pos())
	return pkg != nil && pkg.Own && !file.Added
}

// excluded returns why a loop is not to be looked at, or nil.
func (a *analyzer) excluded(loop *iteration.Loop) *iteration.Refusal {
	pos := loop.Stmt.Pos
	if loop.Func == nil {
		loop.Func = loop.Frames[0].Func
		if !loop.Func.Generic {
			return iteration.Refuse(pos, "another case falls through to it")
		}
	}
	if a.Directives.Covers(directive.Serial, pos) {
		return &iteration.Refusal{Reason: "it is marked //makeparallel:serial"}
	}
	if spec := unsafeImport(a.Script); spec != nil {
		return iteration.Refuse(spec.Pos(), "the script imports %s, so any memory may have another name", spec.Path.Value)
	}
	for _, site := range a.adjusts {
		if loop.Holds(a.Program, site) {
			return iteration.Refuse(site.Stmt.Pos, "it sets a library's variable, which any call may read")
		}
	}
	if loop.Func.Generic {
		return &iteration.Refusal{Reason: "it is in a generic function", Remedy: "move it to a function with no type parameters"}
	}
	return nil
}

func unsafeImport(s *script.Program) *ast.ImportSpec {
	for _, pkg := range s.Packages {
		for _, file := range pkg.Files {
			for _, spec := range file.Syntax.Imports {
				if (pkg.Own || pkg == s.Main) && !file.Added && library.Unsafe(strings.Trim(spec.Path.Value, "`\"")) {
					return spec
				}
			}
		}
	}
	return nil
}

// A builder makes the iteration of one loop.
type builder struct {
	*iteration.Iteration
	a      *analyzer
	copier *ir.Copier
	read   *ir.Stmt          // the call that takes a row, until it is replaced
	kept   map[*ir.Stmt]bool // copies of scratch values back to the variables outside the loop
	reader []pointsto.Access // the reader and all that it reads from
	eager  bool              // float arithmetic is inlined, so that a kernel can be seen
}

// iterationOf runs the steps that turn a loop into an iteration with binding times.
func (a *analyzer) iterationOf(loop *iteration.Loop) (*iteration.Iteration, *iteration.Refusal) {
	var vectorised *iteration.Iteration
	if iteration.Guard(func() *iteration.Refusal { vectorised = a.withKernels(loop); return nil }) == nil && vectorised != nil {
		return vectorised, nil
	}
	b := a.newBuilder(loop)
	if refusal := b.build(); refusal != nil {
		return nil, refusal
	}
	if refusal := iteration.Guard(b.addRows); refusal != nil {
		return nil, refusal
	}
	return b.Iteration, nil
}

func (a *analyzer) newBuilder(loop *iteration.Loop) *builder {
	return &builder{
		Iteration: &iteration.Iteration{Program: a.Program, Loop: loop, Inputs: map[*ir.Var]*iteration.Input{}, Sunk: map[*ir.Stmt]bool{}},
		a:         a, copier: ir.NewCopier(), kept: map[*ir.Stmt]bool{},
	}
}

func (b *builder) build() *iteration.Refusal {
	for _, step := range []func() *iteration.Refusal{
		b.cut, b.findInputs, b.inline, b.findDoubts, b.privatiseMemory, b.takeRow, b.checkFirstRows, b.settle, b.checkReader,
		b.readFilesAhead, b.decline, b.splitPrints, b.splitEncodes, b.checkReturns, b.finish,
	} {
		if refusal := iteration.Guard(step); refusal != nil {
			return refusal
		}
	}
	return nil
}

// finish checks what only the finished iteration can show, and notes how the rest of the program sees it.
func (b *builder) finish() *iteration.Refusal {
	for _, arg := range b.Source.Stmt.Args {
		if b.TimeOf(arg) != iteration.Fixed {
			return iteration.Refuse(b.Source.Stmt.Pos, "%s changes while the loop runs", b.SpellValue(arg))
		}
	}
	all := b.Points.Summary(b.Points.Root)
	b.Watched = b.a.deferred.Recovers || slices.ContainsFunc(b.Loop.Frames, inTask) || b.Points.Conflict(&b.a.deferred, all) ||
		slices.ContainsFunc(b.a.deferred.Writes, func(w pointsto.Access) bool {
			return b.Points.Overlaps([]pointsto.Access{w}, b.reader) && !closes(w.Site)
		})
	b.Isolated = func(reads []pointsto.Access) bool {
		return !slices.ContainsFunc(b.a.sites, func(site pointsto.Site) bool {
			return b.Points.Overlaps(reads, b.a.Points.Own(site).Writes) && b.follows(site)
		})
	}
	return b.checkAccessors()
}

// inTask reports whether f runs in a task, which recovers from any panic.
func inTask(f *pointsto.Frame) bool {
	return f.Caller.Frame != nil && (library.RoleOf(f.Caller.Stmt) == library.Task || inTask(f.Caller.Frame))
}

// follows reports whether site can run once the loop has begun, without one of the sites between being passed.
func (b *builder) follows(site pointsto.Site, between ...pointsto.Site) bool {
	return slices.ContainsFunc(b.Loop.Frames, func(f *pointsto.Frame) bool {
		return b.a.Points.MayFollow(site, pointsto.Site{Frame: f, Stmt: b.Loop.Stmt}, between...)
	})
}
