// Package goprint writes lowered statements as Go source, folding temporaries back into expressions.
package goprint

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A Site is the place that the source is written for.
type Site interface {
	// Object returns how to refer to a predeclared or package-level name, or to a local type.
	Object(types.Object) string
	// Outer returns the expression for a register that is declared elsewhere, if it is one.
	Outer(*ir.Var) (string, bool)
	// Special returns the text of a Row statement, given that of its arguments.
	Special(s *ir.Stmt, args []string) string
	// Callee returns another function for a call to go to, with any arguments to put first, or "".
	Callee(call *ir.Stmt) (name string, first []string)
	// MapOperation returns what stands for an operation on the map m: function(m).method(...), or function(m) if there is
	// no method, or method(...) if there is no function. Both are "" if the language's own will do.
	MapOperation(name string, m ir.Value) (function, method string)
	// Element returns what stands for an element of a slice, given the text of its index, or "" if the language's own will do.
	Element(slice ir.Value, index string) string
	// Leave returns what must precede a statement that leaves the code, and for a Break the statement itself.
	Leave(*ir.Stmt) (before, jump string)
	// Mark returns a comment that gives the next statement its position in the script, or "".
	Mark(token.Pos) string
	// Label returns a name, like base, that no other label of the function has.
	Label(base string) string
	// Taken reports whether a local variable may not have the name.
	Taken(name string) bool
}

// A Writer writes the statements of one function.
type Writer struct {
	Site
	RangeOverInt bool // the language version allows it

	used   map[string]bool
	names  map[*ir.Var]string
	labels map[*ir.Stmt]string
}

// New returns a writer that has named nothing yet.
func New(site Site) *Writer {
	return &Writer{Site: site, used: map[string]bool{}, names: map[*ir.Var]string{}, labels: map[*ir.Stmt]string{}}
}

// Fresh returns a name for a local variable that is like base and hides nothing.
func (w *Writer) Fresh(base string) string {
	if base == "" || base == "_" {
		base = "v"
	}
	name := base
	for n := 2; w.used[name] || w.Taken(name) || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; n++ {
		name = fmt.Sprint(base, n)
	}
	w.used[name] = true
	return name
}

// Declare names a register that the caller declares.
func (w *Writer) Declare(v *ir.Var) string {
	w.names[v] = w.Fresh(v.Name)
	return w.names[v]
}

// Universe returns a predeclared name, having made sure that the script does not hide it.
func (w *Writer) Universe(name string) string { return w.Object(types.Universe.Lookup(name)) }

// Stmts returns the source of list. A Loop that has a Name is written with that as its header.
func (w *Writer) Stmts(list []*ir.Stmt) string { return w.body(list, false, false) }

// Expr returns, as one expression, the condition that list computes, negated if want is false.
// It reports false if the statements do not fold.
func (w *Writer) Expr(list []*ir.Stmt, cond ir.Value, want bool) (string, bool) {
	last := &ir.Stmt{Op: ir.Return, Args: []ir.Value{cond}}
	if len(list) > 0 {
		last.Pos = list[0].Pos
	}
	e, ok := (&block{body: w.newBody(append(slices.Clone(list), last))}).single(list, last)
	if !want {
		return e.not(), ok
	}
	return e.at(token.LAND.Precedence()), ok
}

// Literal returns the parameters, results and body of a function literal, given the text of what it captures.
func (w *Writer) Literal(original *ir.Func, captured []string) string {
	copier, fn := ir.NewCopier(), *original
	fn.Params = nil
	outer := map[*ir.Var]bool{}
	for _, v := range original.Params {
		fn.Params, outer[copier.Var(v)] = append(fn.Params, copier.Var(v)), true
	}
	for i, v := range original.Free {
		outer[copier.Var(v)], w.names[copier.Var(v)] = true, captured[i]
	}
	fn.Body = ir.Delete(copier.List(original.Body), func(s *ir.Stmt) bool { return s.Op == ir.Label })
	fn.Body = simplify.All(fn.Body, func(v *ir.Var) bool { return v.Global || outer[v] })
	return w.Func(&fn, nil)
}

// Func returns the parameters, results and body of fn. The text in first precedes its parameters.
func (w *Writer) Func(fn *ir.Func, first []string) string {
	params := slices.Clone(first)
	for i, v := range fn.Params {
		t := w.Type(v.Typ)
		if fn.Variadic && i == len(fn.Params)-1 {
			t = "..." + w.Type(ir.ElemOf(v.Typ))
		}
		params = append(params, w.Declare(v)+" "+t)
	}
	return fmt.Sprintf("(%s) %s {\n%s}", strings.Join(params, ", "), w.results(fn.Results), w.body(fn.Body, true, len(fn.Results) > 0))
}

// A body holds what is known while one list of statements is written.
type body struct {
	*Writer
	graph      *ir.Graph
	own        bool                   // its Returns are its own function's
	hasResults bool                   // its function must end in a terminating statement
	declare    map[*ir.Stmt][]*ir.Var // registers that are first needed at a statement
	continues  map[*ir.Stmt]*ir.Stmt  // blocks that continue leaves, and their loops
	open       []*ir.Stmt             // the loops and labelled blocks being written
}

func (w *Writer) body(list []*ir.Stmt, own, hasResults bool) string {
	// The statements may be written again, and so must stay as they are.
	list = simplify.Nest(simplify.Jumps(ir.CopyControl(list, func(_, s *ir.Stmt) []*ir.Stmt { return []*ir.Stmt{s} })))
	b := w.newBody(list)
	b.own, b.hasResults = own, hasResults
	return b.list(list).String()
}

func (w *Writer) newBody(list []*ir.Stmt) *body {
	b := &body{Writer: w, graph: ir.NewGraph(list), declare: map[*ir.Stmt][]*ir.Var{}, continues: map[*ir.Stmt]*ir.Stmt{}}
	seen := map[*ir.Var]bool{}
	for _, s := range b.graph.Stmts {
		for _, v := range slices.Concat(s.Uses(), s.Dst) {
			if !seen[v] && b.local(v) && len(b.graph.Uses[v]) > 0 {
				seen[v] = true
				first := b.graph.First(slices.Concat(b.graph.Defs[v], b.graph.Uses[v]))
				b.declare[first] = append(b.declare[first], v)
			}
		}
	}
	return b
}

// local reports whether v is to be declared by the statements being written.
func (b *body) local(v *ir.Var) bool {
	_, outer := b.Outer(v)
	return !outer && !v.Global && b.names[v] == ""
}

// unused reports whether a result can be dropped.
func (b *body) unused(v *ir.Var) bool { return len(b.graph.Uses[v]) == 0 && b.local(v) }

func (b *body) label(s *ir.Stmt) string {
	if b.labels[s] == "" {
		b.labels[s] = b.Label(map[bool]string{true: "next", false: "done"}[s.IsLoop()])
	}
	return b.labels[s]
}
