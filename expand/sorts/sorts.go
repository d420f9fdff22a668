// Package sorts takes a program whose stages have been written, and gives it with its sorts sent to the runtime's package
// of the same name, each with the keys that its comparator goes by.
//
//	sort.Slice(rows, func(i, j int) bool {        sorts.Slice(rows, func(i, j int) bool {
//		if rows[i].n != rows[j].n {                   ...
//			return rows[i].n > rows[j].n          }, func(by *sorts.Keys[row]) {
//		}                                             by.Over(rows)
//		return rows[i].name < rows[j].name            by.Int(sorts.Down, func(e *row) int64 { return int64(e.n) })
//	})                                                by.String(sorts.Up, func(e *row) string { return e.name })
//	                                              })
//
// The comparator is not matched against patterns. It is run on two unknown elements (evaluate.go), once for each way in which
// their parts can compare, and the results must be those of some list of keys (keys.go). The argument is in three steps:
//
//  1. All that it computes from one element is a term (terms.go): an expression with no effect, which ends, and which reads
//     nothing that the sort moves. So a term has one value for each element throughout the sort.
//  2. Terms meet only where one is compared with the same term of the other element. So the result depends on nothing
//     but those comparisons, and the runs cover all that can happen, unless a term is NaN or panics.
//  3. Every term that may panic is a part of a key, and the runtime evaluates all keys before it moves anything.
//
// No analysis follows this pass. What replaces a sort reads and writes what the sort would, and keeps nothing.
package sorts

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A pass holds what all the sorts of one program share.
type pass struct {
	*analysis.Facts // with no points-to: only the lowered form and names
	editor          *script.Editor
	names           map[*script.Package]parameters
}

// parameters are the names, which hide nothing, that the keys have for the runtime's Keys, an element and a wrapper.
type parameters struct{ by, element, wrapper string }

// A call is one sort in the text.
type call struct {
	*pass
	*ir.Stmt
	library.Sort
	syntax *ast.CallExpr
	pkg    *script.Package
	fn     *ir.Func   // that holds it
	elem   types.Type // once it is known

	computing map[*ir.Func]bool // see onlyComputes
	detached  *sorted           // or nil
	wrapper   *wrapper          // or nil
	limits    []string          // see firstRows
}

// A refusal is the panic by which a sort is left to the library. It completes "its comparator".
type refusal string

const oddMethods = "has a Len or a Swap that does more than those of a slice"

// These two depend on where the sort stands.
const (
	unknownFunction = "is, or calls, a function that is known only when the program runs"
	inGeneric       = "is in a generic function"
)

func refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// Rewrite returns p with its sorts replaced, and a note on each that has a comparator. The facts are about an earlier
// version of p.
func Rewrite(p *script.Program, before *analysis.Facts) (*script.Program, []plan.Note, error) {
	x := newPass(analysis.New(lower.New(p)), p.Edit())
	var notes, unused []plan.Note
	changed, runs := false, map[string]bool{}
	for _, frame := range before.Points.Frames {
		runs[frame.Func.Name] = true
	}
	calls := x.calls()
	findLimits(calls, before)
	for _, c := range calls {
		if before.Directives.CoversPlace(directive.Serial, before.Script, p.Fset.Position(c.Pos)) {
			continue
		}
		c.nameParameters()
		var text string
		replaced := x.editor.Try(func() (ok bool) { text, ok = c.try(); return ok })
		changed = changed || replaced
		if _, file := p.FileOf(c.Pos); text == "" || file.Added {
			continue
		} else if note := (plan.Note{Pos: p.Fset.Position(c.Pos), Text: text}); c.fn.Object != nil && !runs[c.fn.Name] {
			unused = append(unused, note)
		} else {
			notes = append(notes, note)
		}
	}
	// A stage or a helper has copies of the user's calls, and a method that has been copied stays behind.
	all := notes
	notes = nil
	for i, note := range append(all, unused...) {
		if !slices.ContainsFunc(notes, func(n plan.Note) bool {
			return n.Pos.Filename == note.Pos.Filename && n.Pos.Line == note.Pos.Line && (n.Text == note.Text || i >= len(all))
		}) {
			notes = append(notes, note)
		}
	}
	if !changed {
		return p, notes, nil
	}
	next, err := x.editor.Apply()
	return next, notes, err
}

func newPass(facts *analysis.Facts, editor *script.Editor) *pass {
	return &pass{Facts: facts, editor: editor, names: map[*script.Package]parameters{}}
}

func (c *call) nameParameters() {
	if _, given := c.names[c.pkg]; !given {
		c.names[c.pkg] = parameters{c.editor.Fresh(c.pkg, "by"), c.editor.Fresh(c.pkg, "elem"), c.editor.Fresh(c.pkg, "sorter")}
	}
}

// Detached returns the keys of the sort s, a statement of fn, as a function that does not need the slice that is sorted.
// That is held by the variable, from the given index on. If there are no such keys, why completes "its comparator".
func Detached(facts *analysis.Facts, editor *script.Editor, fn *ir.Func, s *ir.Stmt, variable *types.Var, from int64) (keys, why string) {
	c := newPass(facts, editor).newCall(fn, s)
	if c == nil {
		return "", "is not an operand of its own"
	}
	c.detached = &sorted{variable.Name(), variable.Name()}
	if from != 0 {
		c.detached.text = fmt.Sprintf("%s[%d:]", variable.Name(), from)
	}
	return c.keys()
}

// Judge reports whether the sort s, a statement of fn, has keys. If not, it reports whether it might have if fn stood where it is called.
func Judge(facts *analysis.Facts, fn *ir.Func, s *ir.Stmt) (keyed, needsCaller bool) {
	c := newPass(facts, facts.Script.Edit()).newCall(fn, s)
	if c == nil || c.Comparator == library.Natural {
		return false, false
	}
	_, why := c.keys()
	return why == "", why == unknownFunction || why == inGeneric
}

func (c *call) keys() (keys, why string) {
	defer func() {
		if stop := recover(); stop != nil {
			reason, refused := stop.(refusal)
			if why = string(reason); !refused {
				panic(stop)
			}
		}
	}()
	c.nameParameters()
	compare, _ := c.comparator()
	return c.literal(c.derive(compare, nil).code), ""
}

// newCall returns the sort that s is, or nil if it is none that can be replaced.
func (x *pass) newCall(fn *ir.Func, s *ir.Stmt) *call {
	sort, sorts := library.SortOf(s)
	syntax, _ := s.Node.(*ast.CallExpr)
	if !sorts || syntax == nil || s.Mode != ir.Now || len(syntax.Args) != len(s.Args) {
		return nil
	}
	pkg, _ := x.Script.FileOf(syntax.Pos())
	return &call{pass: x, Stmt: s, Sort: sort, syntax: syntax, pkg: pkg, fn: fn, computing: map[*ir.Func]bool{}}
}

// A sorted is the text of a slice that keys must do without, and the name of its variable.
type sorted struct{ text, variable string }

// calls returns the sorts that the user's packages call, each once. Those of generic functions are found in their instances.
func (x *pass) calls() (calls []*call) {
	sorting := slices.DeleteFunc(slices.Clone(x.Script.Packages), func(pkg *script.Package) bool { return !pkg.Own })
	if !slices.ContainsFunc(sorting, func(pkg *script.Package) bool { return slices.ContainsFunc(pkg.Types.Imports(), library.HasSorts) }) {
		return nil
	}
	const most = 10_000 // Instances may beget instances.
	work, met, seen := slices.AppendSeq([]*ir.Func{x.Entry()}, x.DeclaredIn(sorting...)), map[*ir.Func]bool{}, map[ast.Node]bool{}
	for ; len(work) > 0 && len(met) < most; work = work[1:] {
		fn := work[0]
		if fn == nil || met[fn] {
			continue
		}
		met[fn] = true
		for s := range ir.All(fn.Body) {
			if ref, ok := s.Callee.(*ir.FuncRef); ok && len(ref.TypeArgs) > 0 && x.Owns(ref.Object.Pkg()) {
				work = append(work, x.Func(ref))
			} else if s.Op == ir.Closure {
				work = append(work, s.Func)
			}
			if c := x.newCall(fn, s); c != nil && c.pkg.Own && !seen[c.syntax] {
				seen[c.syntax], calls = true, append(calls, c)
			}
		}
	}
	return calls
}

// try makes the edits for a call, and returns what to tell the user.
func (c *call) try() (note string, ok bool) {
	callee := c.Callee.(*ir.FuncRef).Object.FullName()
	defer func() {
		switch why := recover().(type) {
		case nil:
		case refusal:
			note = fmt.Sprintf("%s stays serial: its comparator %s", callee, why)
		default:
			panic(why)
		}
	}()
	name, _ := script.Called(c.syntax) // Type arguments stay.
	if c.Comparator == library.Natural {
		// Only a slice has a type to infer.
		if _, isNil := c.Args[0].(*ir.Const); isNil {
			return "", false
		}
		c.editor.Replace(name.Pos(), name.End(), c.runtime(c.Becomes))
		return "", true
	}
	compare, operands := c.comparator()
	keys := c.derive(compare, nil)
	if c.limits != nil {
		keys.code += fmt.Sprintf("%s.First(%s)\n", c.names[c.pkg].by, strings.Join(c.limits, ", "))
		keys.shown += "; only the first rows are put in order, up to " + strings.NewReplacer("(", "", ")", "").Replace(strings.Join(c.limits, " or "))
	}
	if c.wrapper != nil {
		c.Becomes += "In"
	}
	c.editor.Replace(name.Pos(), name.End(), c.runtime(c.Becomes))
	c.editor.Insert(c.syntax.Args[len(c.syntax.Args)-1].End(), operands+", "+c.literal(keys.code+c.alike()))
	return fmt.Sprintf("%s is parallel, by %s", callee, keys.shown), true
}

// comparator returns that of the call, and the text of any operands that the runtime takes before the keys.
func (c *call) comparator() (compare comparator, operands string) {
	if c.fn.Generic {
		refuse(inGeneric)
	} else if c.Comparator != library.ByMethods {
		return c.function(), ""
	}
	compare, direction := c.methods()
	if operands = ", " + c.runtime(direction); c.wrapper != nil {
		operands += fmt.Sprintf(", func(%s) []%s { return %s }", c.wrapperParameter(), c.spell(c.elem), bare(c.wrapper.rows.text))
	}
	return compare, operands
}

// literal returns the function that tells the runtime the keys.
func (c *call) literal(body string) string {
	parameters := fmt.Sprintf("%s *%s[%s]", c.names[c.pkg].by, c.runtime("Keys"), c.spell(c.elem))
	if c.wrapper != nil {
		parameters += ", " + c.wrapperParameter()
	}
	return fmt.Sprintf("func(%s) {\n%s}", parameters, body)
}

// function returns the comparator of a sort that calls no methods, and notes the type of the elements.
func (c *call) function() comparator {
	if c.Comparator == library.ByElements {
		c.elem = c.Args[1].Type().Underlying().(*types.Signature).Params().At(0).Type()
	} else if t := analysis.Unboxed(c.Graph(c.fn), c.Args[0]).Type(); ir.IsSlice(t) {
		c.elem = ir.ElemOf(t)
	} else {
		refuse("is given what is not known to be a slice")
	}
	if c.Comparator == library.Natural {
		return func(r *run) value { return r.binary(token.LSS, c.element(left), c.element(right), nil) }
	} else if c.Comparator == library.ByIndices {
		return func(r *run) value { return r.invoke(c.resolve(c.fn, c.Args[1]), index{side: left}, index{side: right}) }
	}
	return func(r *run) value { return r.invoke(c.resolve(c.fn, c.Args[1]), c.element(left), c.element(right)) }
}

// resolve returns the function that v, an operand in fn, always is.
func (c *call) resolve(fn *ir.Func, v ir.Value) function {
	if ref, ok := v.(*ir.FuncRef); ok {
		return function{ref: ref}
	}
	flow := c.Graph(fn)
	register, _ := v.(*ir.Var)
	if i := slices.Index(fn.Free, register); i >= 0 && !register.Cell {
		outer := c.Graph(fn.Parent).Stmts
		return c.resolve(fn.Parent, outer[slices.IndexFunc(outer, func(s *ir.Stmt) bool { return s.Func == fn })].Args[i])
	}
	if i := slices.Index(fn.Params, register); i >= 0 && len(flow.Defs[register]) == 0 && fn.Parent != nil && !fn.Variadic {
		// A literal that is called where it stands, as a copy of a helper is, has one argument for each parameter.
		outer := c.Graph(fn.Parent)
		made := outer.Stmts[slices.IndexFunc(outer.Stmts, func(s *ir.Stmt) bool { return s.Func == fn })].Dst[0]
		if uses := outer.Uses[made]; len(uses) == 1 && uses[0].Callee == made && len(uses[0].Args) == len(fn.Params) {
			return c.resolve(fn.Parent, uses[0].Args[i])
		}
	}
	switch def := flow.Def(v); {
	case def == nil || slices.Contains(fn.Params, register):
	case def.Op == ir.Closure:
		return function{literal: def.Func}
	case def.Op == ir.Copy, def.Op == ir.Convert && ir.IsFunc(def.Args[0].Type()):
		return c.resolve(fn, def.Args[0])
	}
	refuse(unknownFunction)
	return function{}
}

// methods is function for a sort that calls Len, Less and Swap. It takes any reversal out of the text, and returns the
// name of the direction.
func (c *call) methods() (compare comparator, direction string) {
	data, direction := c.Args[0], "Up"
	if def := c.Graph(c.fn).Def(data); def != nil && library.Reverses(def) && def.Node == c.syntax.Args[0] {
		inner := def.Node.(*ast.CallExpr)
		c.editor.Replace(inner.Pos(), inner.Args[0].Pos(), "")
		c.editor.Replace(inner.Args[0].End(), inner.End(), "")
		data, direction = def.Args[0], "Down"
	}
	t := analysis.Unboxed(c.Graph(c.fn), data).Type()
	var receiver value = rows{}
	method := func(r *run, name string, args ...value) value {
		fn := c.Facts.Method(t, c.pkg.Types, name)
		if fn == nil {
			refuse("is a method of a library's type")
		}
		return r.invoke(function{literal: fn}, append([]value{receiver}, args...)...)
	}
	if ir.IsSlice(t) {
		c.elem = ir.ElemOf(t)
	} else {
		receiver = c.newWrapper(analysis.Unboxed(c.Graph(c.fn), data))
		c.findRows(method)
	}
	if library.SortsNaturally(t) {
		return func(r *run) value { return r.binary(token.LSS, c.element(left), c.element(right), nil) }, direction
	}
	c.checkMethods(method)
	return func(r *run) value { return method(r, "Less", index{side: left}, index{side: right}) }, direction
}

// checkMethods refuses unless Len gives the slice's length, and Swap exchanges two elements and does nothing else.
func (c *call) checkMethods(method func(r *run, name string, args ...value) value) {
	r := c.newRun(nil)
	_, measures := method(r, "Len").(length)
	r.stored = map[side]*term{}
	method(r, "Swap", index{side: left}, index{side: right})
	holds := func(at, from side) bool {
		return r.stored[at] != nil && r.stored[at].side == from && r.stored[at].isElement
	}
	if !measures || !holds(left, right) || !holds(right, left) || len(r.risky) > 0 || len(r.asked) > 0 {
		refuse(oddMethods)
	}
}

// alike returns the statement that gives the runtime ==, if equal elements cannot be told apart though their bytes differ.
func (c *call) alike() string {
	deceives := func(t types.Type) bool { return ir.IsFloat(t) || types.IsInterface(t) }
	if !types.Comparable(c.elem) || ir.Holds(c.elem, deceives) || !ir.Holds(c.elem, ir.IsString) {
		return ""
	}
	return fmt.Sprintf("%s.Alike(func(a, b *%s) %s { return *a == *b })\n", c.names[c.pkg].by, c.spell(c.elem), c.spell(types.Typ[types.Bool]))
}

func (c *call) runtime(name string) string { return c.editor.Import(c.Pos, library.Sorts) + "." + name }

// spell returns the text of t at the call.
func (c *call) spell(t types.Type) string {
	if !c.Facts.From(c.pkg.Types).CanNameAt(t, c.Pos) {
		refuse("needs the type %s, which cannot be named there", types.TypeString(t, (*types.Package).Name))
	}
	return c.editor.Type(c.Pos, t)
}

// name returns the text of a variable, a function or a builtin at the call.
func (c *call) name(object types.Object) string {
	naming, imported := c.Facts.From(c.pkg.Types), object.Pkg() != nil && object.Pkg() != c.pkg.Types
	if imported && !naming.Sees(object) || !imported && !naming.Finds(object, c.Pos) {
		refuse("needs %s, which cannot be named there", object.Name())
	}
	if imported {
		return c.editor.Import(c.Pos, object.Pkg().Path()) + "." + object.Name()
	}
	return object.Name()
}
