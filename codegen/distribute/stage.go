package distribute

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

const onRankZero = "runs on rank 0: "

// A staging is a stage that is being judged.
type staging struct{ *stage.Stage }

// Stages gives a Travel to each stage that other ranks can run, and says in the plan where each runs.
func Stages(p *stage.Program) {
	for _, st := range p.Stages {
		s := staging{st}
		st.Fetched = nil
		t := s.travel()
		if st.Travel = nil; t.Footprint.Obstacle != "" {
			say(st, onRankZero+t.Footprint.Obstacle)
			continue
		}
		st.Travel = t
		say(st, "runs on all ranks")
		if s.share(); t.Shared != nil {
			say(st, "each rank keeps its own share of the rows")
		}
		s.carry()
		if t.Output = s.output(); t.Output != nil {
			say(st, "if its output goes to a regular file, each rank writes its own part")
		}
		for _, p := range st.Pieces {
			if p.Kind == stage.Reduce && !slices.ContainsFunc(p.Reductions, needsOrder) {
				t.Combined = append(t.Combined, p)
			}
			if p.Kind != stage.Keyed {
				continue
			}
			if shuffle, obstacle := s.shuffle(p); obstacle != "" {
				say(st, "its keys are committed on rank 0: "+obstacle)
			} else {
				t.Shuffles[p] = shuffle
				say(st, "its keys are shuffled between the ranks")
			}
		}
	}
	distributeSlices(p)
}

// needsOrder reports whether a reduction's partials must be merged in input order. Of two NaNs, min may give either.
func needsOrder(r *stage.Reduction) bool {
	switch r.Operation {
	case stage.Arithmetic, stage.Exact:
		return false
	case stage.Extreme:
		return r.Func != nil || !ir.Is(r.Target.Typ, types.IsInteger)
	}
	return true
}

func say(st *stage.Stage, text string) {
	if !slices.Contains(st.Plan.Notes, text) {
		st.Plan.Notes = append(st.Plan.Notes, text)
	}
}

func (s staging) footprint(code ...*ir.Stmt) *analysis.Footprint {
	f := s.Iteration.Program.Footprint(s.Iteration.Loop.Func.Package)
	f.Add(&ir.Func{Body: code})
	return f
}

// reads returns the inputs and fixed values that some code uses.
func (s staging) reads(code ...*ir.Stmt) (vars []*ir.Var) {
	for stmt := range ir.All(code) {
		for _, v := range stmt.Uses() {
			if s.isOuter(v) && !stmt.IsRow(ir.RowOrdinal) && !slices.Contains(vars, v) {
				vars = append(vars, v)
			}
		}
	}
	return vars
}

func (s staging) isOuter(v *ir.Var) bool {
	return s.Iteration.Inputs[v] != nil || slices.ContainsFunc(s.Open, func(def *ir.Stmt) bool { return slices.Contains(def.Dst, v) })
}

func (s staging) copies(f *analysis.Footprint, who string, vars []*ir.Var) {
	for _, v := range vars {
		f.Copies(who+" reads "+stage.Identifier(s.Iteration.SpellValue(v)), v.Typ, token.NoPos)
	}
}

// travel judges prepare and the reducers, which run where a chunk is, and what they hand back to rank 0.
func (s staging) travel() *stage.Travel {
	code := []*ir.Stmt{s.Prepare}
	for _, p := range s.Pieces {
		if p.Kind == stage.Reduce {
			code = append(code, p.Commit)
		}
		for _, r := range p.Reductions {
			if r.Func != nil { // The reducer calls it.
				code = append(code, &ir.Stmt{Op: ir.Call, Callee: s.Iteration.Program.Ref(r.Func)})
			}
		}
	}
	f := s.footprint(code...)
	if source := s.Iteration.Source; source.Role == library.Next {
		if row := ir.NamedOf(source.Stmt.Args[0].Type()).TypeArgs().At(0); !isRow(row) {
			f.Refuse(token.NoPos, "its rows, of type %s, hold pointers", f.Spell(row))
		}
	}
	var results []types.Type
	for _, p := range s.Pieces {
		sent, ok := resultsOf(p)
		if results = append(results, sent...); !ok || s.Counter != nil {
			f.Refuse(token.NoPos, "its commit has no form for several ranks")
		} else if p.Kind == stage.Keyed && !hashesAlike(p.Key.Type()) {
			f.Refuse(token.NoPos, "its key is not made of integers and strings alone, so each process would hash it in its own way")
		}
	}
	for _, t := range s.Arenas {
		results = append(results, t)
	}
	for _, t := range results {
		f.Copies("its results must return", t, token.NoPos)
	}
	for stmt := range ir.All(s.Open) { // It may put sentinel errors among the fixed values.
		for _, v := range stmt.Uses() {
			if v.Global && v.Object.Pkg() == f.Home && s.Iteration.Program.Sentinel(v.Object) != nil {
				f.Global(v.Object, stmt.Pos)
			}
		}
	}
	t := &stage.Travel{Footprint: f, Copied: s.reads(append(code, &ir.Stmt{Args: s.Columns})...), Shuffles: map[*stage.Piece]*stage.Shuffle{}}
	s.copies(f, "it", t.Copied)
	if s.Weight != nil {
		t.Place = slices.Clone(s.Weigh)
		count := t.Place[len(t.Place)-2].Shallow()
		method, _, _ := types.LookupFieldOrMethod(count.Args[0].Type(), false, nil, library.GroupRank)
		count.Callee, t.Place[len(t.Place)-2] = &ir.FuncRef{Object: method.(*types.Func), Typ: method.Type().(*types.Signature)}, count
	}
	return t
}

// resultsOf returns the types of what a piece sends from the rank that prepared a chunk, or false if it cannot.
func resultsOf(p *stage.Piece) (results []types.Type, ok bool) {
	switch p.Kind {
	case stage.Ordered, stage.Scatter, stage.Sieved:
		return []types.Type{p.Entry}, true
	case stage.Keyed:
		return []types.Type{p.Key.Type(), p.Entry}, !p.Relayed
	case stage.Append, stage.Group:
		return slices.Collect(ir.NamedOf(p.Reductions[0].Target.Typ).TypeArgs().Types()), true
	case stage.Reduce:
		for _, r := range p.Reductions {
			switch r.Operation {
			case stage.Arithmetic, stage.Extreme, stage.Concatenate, stage.Exact:
				results = append(results, r.Target.Typ)
			case stage.Write: // bytes
			default:
				return nil, false
			}
		}
		return results, true
	}
	return nil, false
}

// hashesAlike reports whether every process hashes a key to the same number.
func hashesAlike(key types.Type) bool {
	if _, ok := key.Underlying().(*types.Struct); ok && ir.Holds(key, ir.IsString) {
		return !slices.ContainsFunc(analysis.PartsOf(key), func(part types.Type) bool { return !hashesAlike(part) })
	}
	return ir.Is(key, types.IsString|types.IsInteger)
}
