package substitute

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A graph holds the slots of one package, and the ways in which values pass between them.
type graph struct {
	*syntax
	*run
	options Options

	slots    []*slot
	byObject map[*types.Var]*slot
	appends  map[*ast.CallExpr]*slot
	uses     map[ast.Expr]*use
	ties     [][2]*slot // slots that must have one form, because there is no room for a conversion between them

	fused     map[*ast.RangeStmt]*fusion
	described *streaming
}

// A slot is a variable, a parameter, a result or the value of an append, whose type could change.
type slot struct {
	typ      types.Type // a slice, or a map of slices
	object   *types.Var // nil for an append
	node     ast.Node   // the name or type that declares it, or the append
	typeExpr ast.Expr   // nil unless the script spells the type
	uses     []*use
	inputs   []*input

	real     bool     // it keeps its type
	cut      ast.Stmt // the variable is collected before this statement, and is real from there on
	reason   string   // for real or cut
	reported bool

	source *readergen.Source // what fills it, if it is described
	eager  string            // why that source does not stream
	web    *groupWeb
	early  *earlySplit // the loop that takes its rows as they come, or nil
}

func (s *slot) isMap() bool { return ir.IsMap(s.typ) }

// row returns the type of the elements of the slice, or of each group.
func (s *slot) row() types.Type {
	if s.isMap() {
		return ir.ElemOf(ir.ElemOf(s.typ))
	}
	return ir.ElemOf(s.typ)
}

// chunkedAt reports whether a mention of s at pos has the new type.
func (s *slot) chunkedAt(pos token.Pos) bool { return !s.real && (s.cut == nil || pos < s.cut.Pos()) }

func (s *slot) name() string {
	switch {
	case s.object == nil:
		return "the result of append"
	case s.object.Name() == "":
		return "the result"
	}
	return s.object.Name()
}

// An input is one place where a slot gets a value.
type input struct {
	to     *slot
	target ast.Node // the variable assigned to, or else the slot's own declaration
	value  ast.Expr // nil if it is one of a call's several results
	from   *use     // nil unless the value comes from a slot
	made   bool     // the value is nil or new and empty, or is a described source
}

func (in *input) chunked() bool { return in.to.chunkedAt(in.target.Pos()) }

// A use is one place where a slot's value is read.
type use struct {
	from *slot
	expr ast.Expr
	kind useKind
	node ast.Node // the len, the range statement, or the append that spreads it
	into *input   // for handed

	last   bool // nothing needs the slot's rows afterwards
	drains bool // nor those of any copy
}

type useKind int

const (
	general  useKind = iota // needs the real thing
	measured                // by len
	ranged
	handed // to another slot
	spread // into an append
	discarded
)

func (u *use) chunked() bool { return u.from.chunkedAt(u.expr.Pos()) }

func newGraph(x *syntax, r *run, o Options) *graph {
	g := &graph{
		syntax: x, run: r, options: o, byObject: map[*types.Var]*slot{}, appends: map[*ast.CallExpr]*slot{},
		uses: map[ast.Expr]*use{}, fused: map[*ast.RangeStmt]*fusion{},
	}
	for _, step := range []func(ast.Node){g.findSlots, g.findUses, g.findInputs} {
		for _, n := range x.nodes {
			step(n)
		}
	}
	return g
}

func (g *graph) findSlots(n ast.Node) {
	switch n := n.(type) {
	case *ast.ValueSpec:
		g.declare(n.Names, n.Type)
	case *ast.AssignStmt:
		if clause, ok := g.parents[n].(*ast.CommClause); ok && clause.Comm == n {
			return
		}
		for _, e := range n.Lhs {
			if id, ok := e.(*ast.Ident); ok {
				g.declare([]*ast.Ident{id}, nil)
			}
		}
	case *ast.FuncDecl:
		fn, ok := g.info.Defs[n.Name].(*types.Func)
		if !ok || !g.isOnlyCalled(fn) {
			return
		}
		g.declareFields(n.Type.Params, fn.Signature().Params())
		g.declareFields(n.Type.Results, fn.Signature().Results())
	case *ast.CallExpr:
		if g.builtin(n, "append") != nil && ir.IsSlice(g.info.TypeOf(n.Args[0])) && g.canChunk(g.info.TypeOf(n), n) {
			g.appends[n] = &slot{typ: g.info.TypeOf(n), node: n}
			g.slots = append(g.slots, g.appends[n])
		}
	}
}

func (g *graph) declareFields(list *ast.FieldList, vars *types.Tuple) {
	if list == nil {
		return
	}
	i := 0
	for _, field := range list.List {
		if _, variadic := field.Type.(*ast.Ellipsis); variadic {
			return
		}
		if g.declare(field.Names, field.Type); field.Names == nil {
			g.addSlot(vars.At(i), field.Type, field.Type)
		}
		i += max(len(field.Names), 1)
	}
}

func (g *graph) declare(names []*ast.Ident, typeExpr ast.Expr) {
	var first *slot
	for _, name := range names {
		v, _ := g.info.Defs[name].(*types.Var)
		if v == nil || name.Name == "_" && typeExpr == nil {
			continue
		}
		s := g.addSlot(v, name, typeExpr)
		if s == nil {
			continue
		}
		// Only this package's mentions are rewritten.
		if name.Name == "_" || v.Exported() && v.Kind() == types.PackageVar && g.pkg != g.program.Main {
			s.real = true
		}
		if first == nil {
			first = s
		} else if typeExpr != nil {
			g.ties = append(g.ties, [2]*slot{first, s})
		}
	}
}

func (g *graph) addSlot(v *types.Var, node ast.Node, typeExpr ast.Expr) *slot {
	if !g.canChunk(v.Type(), node) {
		return nil
	}
	s := &slot{typ: v.Type(), object: v, node: node, typeExpr: typeExpr}
	s.real = g.options.Untouched(node.Pos()) || typeExpr != nil && !g.canSpell(s.typ, typeExpr.Pos())
	g.slots, g.byObject[v] = append(g.slots, s), s
	return s
}

// isOnlyCalled reports whether every use of fn is a plain call in this package, so that its signature can change.
func (g *graph) isOnlyCalled(fn *types.Func) bool {
	isMethod := fn.Signature().Recv() != nil
	if g.funcs[fn] == nil || fn.Exported() && (isMethod || g.pkg != g.program.Main) {
		return false
	}
	for _, n := range g.nodes {
		if t, ok := n.(*ast.InterfaceType); ok && isMethod && holds(t, func(id *ast.Ident) bool { return id.Name == fn.Name() }) {
			return false
		}
	}
	for _, id := range g.mentions[fn] {
		var name ast.Expr = id
		if x, ok := g.parents[id].(*ast.SelectorExpr); ok {
			if name = x; g.info.Selections[x] == nil || g.info.Selections[x].Kind() != types.MethodVal {
				return false
			}
		}
		whole, parent := g.context(name)
		if call, ok := parent.(*ast.CallExpr); !ok || call.Fun != whole {
			return false
		}
		switch g.parents[parent].(type) {
		case *ast.GoStmt, *ast.DeferStmt:
			return false
		}
	}
	return true
}

// canChunk reports whether a value of type t, declared at n, has a chunked form.
func (g *graph) canChunk(t types.Type, n ast.Node) bool {
	for ; n != nil; n = g.parents[n] {
		if decl, ok := n.(*ast.FuncDecl); ok {
			if fn, ok := g.info.Defs[decl.Name].(*types.Func); !ok || fn.Signature().TypeParams() != nil || fn.Signature().RecvTypeParams() != nil {
				return false
			}
		}
	}
	if m, ok := types.Unalias(t).(*types.Map); ok {
		t = m.Elem()
	}
	s, ok := types.Unalias(t).(*types.Slice)
	return ok && g.isRow(s.Elem())
}

// results returns the slots of a call's results. Those that are not slots are nil.
func (g *graph) results(e ast.Expr) []*slot {
	if call := g.builtin(e, "append"); call != nil {
		return []*slot{g.appends[call]}
	}
	var slots []*slot
	if _, fn := g.callee(e); fn != nil {
		for v := range fn.Signature().Results().Variables() {
			slots = append(slots, g.byObject[v])
		}
	}
	return slots
}

func (g *graph) findUses(n ast.Node) {
	var from *slot
	switch n := n.(type) {
	case *ast.Ident:
		if v, ok := g.info.Uses[n].(*types.Var); ok {
			from = g.byObject[v]
		}
	case *ast.CallExpr:
		if results := g.results(n); len(results) == 1 {
			from = results[0]
		}
	}
	if from == nil {
		return
	}
	u := &use{from: from, expr: n.(ast.Expr)}
	whole, parent := g.context(u.expr)
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		if g.isTarget(whole) {
			return
		}
	case *ast.ExprStmt:
		u.kind = discarded
	case *ast.RangeStmt:
		if parent.X == whole && parent.Tok != token.ASSIGN {
			u.kind, u.node = ranged, parent
		}
	case *ast.CallExpr:
		if g.builtin(parent, "len") != nil {
			u.kind, u.node = measured, parent
		} else if to := g.appends[parent]; to != nil && parent.Ellipsis.IsValid() && parent.Args[1] == whole {
			u.kind, u.node, u.into = spread, parent, &input{to: to, target: parent}
		}
	}
	from.uses, g.uses[u.expr] = append(from.uses, u), u
}

func (g *graph) findInputs(n ast.Node) {
	var to []*slot
	var targets []ast.Node
	add := func(v *types.Var, target ast.Node) {
		s := g.byObject[v]
		if s != nil && target == nil {
			target = s.node
		}
		to, targets = append(to, s), append(targets, target)
	}
	var values []ast.Expr
	switch n := n.(type) {
	case *ast.ValueSpec:
		for _, name := range n.Names {
			add(g.variable(name), name)
		}
		values = n.Values
	case *ast.AssignStmt:
		for _, e := range n.Lhs {
			add(g.variable(e), ast.Unparen(e))
		}
		values = n.Rhs
	case *ast.ReturnStmt:
		results := g.signature(g.function(n)).Results()
		for v := range results.Variables() {
			add(v, nil)
		}
		values = n.Results
	case *ast.CallExpr:
		if s := g.appends[n]; s != nil {
			to, targets, values = []*slot{s}, []ast.Node{n}, n.Args[:1]
		} else if _, fn := g.callee(n); fn != nil {
			for v := range fn.Signature().Params().Variables() {
				add(v, nil)
			}
			values = n.Args
		}
		if _, results := g.info.TypeOf(n).(*types.Tuple); results && !g.isUnpacked(n) {
			g.keepReal(g.results(n))
		}
	}
	if len(values) == 1 {
		if _, several := g.info.TypeOf(values[0]).(*types.Tuple); several {
			g.unpack(to, targets, values[0])
			return
		}
	}
	for i, value := range values[:min(len(values), len(to))] {
		if to[i] != nil {
			g.connect(&input{to: to[i], target: targets[i], value: ast.Unparen(value)})
		}
	}
}

func (g *graph) signature(fn ast.Node) *types.Signature {
	if decl, ok := fn.(*ast.FuncDecl); ok {
		return g.info.Defs[decl.Name].Type().(*types.Signature)
	}
	return g.info.TypeOf(fn.(*ast.FuncLit)).(*types.Signature)
}

// isUnpacked reports whether findInputs sees where the several results of call go.
func (g *graph) isUnpacked(call *ast.CallExpr) bool {
	_, parent := g.context(call)
	if _, isCall := parent.(*ast.CallExpr); isCall {
		_, fn := g.callee(parent)
		return fn != nil
	}
	return true
}

func (g *graph) keepReal(slots []*slot) {
	for _, s := range slots {
		if s != nil {
			s.real = true
		}
	}
}

func (g *graph) connect(in *input) {
	if u := g.uses[in.value]; u != nil {
		u.kind, u.into, in.from = handed, in, u
	} else if source := g.sourceOf(in); source != nil {
		in.to.source, in.made = source, true
	} else {
		in.made = g.isEmpty(in.value) && g.canSpell(in.to.typ, in.value.Pos()) && !g.options.Untouched(in.value.Pos())
	}
	in.to.inputs = append(in.to.inputs, in)
}

// unpack connects the several values of e to their slots.
func (g *graph) unpack(to []*slot, targets []ast.Node, e ast.Expr) {
	from := g.results(e)
	for i := range max(len(to), len(from)) {
		var in *input
		if i < len(to) && to[i] != nil {
			in = &input{to: to[i], target: targets[i]}
			to[i].inputs = append(to[i].inputs, in)
		}
		switch {
		case i >= len(from) || from[i] == nil:
		case in != nil:
			in.from = &use{from: from[i], expr: ast.Unparen(e), kind: handed, into: in}
			from[i].uses = append(from[i].uses, in.from)
		default:
			from[i].real = true
		}
	}
}

func (g *graph) sourceOf(in *input) *readergen.Source {
	v := in.to.object
	if _, declares := g.parents[in.target].(*ast.ValueSpec); !declares || g.pkg != g.program.Main || v.Kind() != types.PackageVar {
		return nil
	}
	i := slices.IndexFunc(g.options.Sources, func(s readergen.Source) bool { return s.Name == v.Name() && s.Lazy })
	if i < 0 {
		return nil
	}
	return &g.options.Sources[i]
}

// isEmpty reports whether e is nil, or makes a slice or map with nothing in it.
func (g *graph) isEmpty(e ast.Expr) bool {
	if g.info.Types[e].IsNil() {
		return true
	}
	if literal, ok := e.(*ast.CompositeLit); ok {
		return len(literal.Elts) == 0
	}
	call := g.builtin(e, "make")
	switch {
	case call == nil:
		return false
	case ir.IsMap(g.info.TypeOf(call)):
		return len(call.Args) == 1 || g.canDrop(call.Args[1])
	case len(call.Args) == 3 && !types.AssignableTo(g.info.TypeOf(call.Args[2]), types.Typ[types.Int]):
		return false
	}
	length := g.info.Types[call.Args[1]].Value
	return length != nil && constant.Sign(length) == 0
}

// canDrop reports whether a map's size hint can be left out: it cannot fail, and no variable is then unused.
func (g *graph) canDrop(e ast.Expr) bool {
	if call := g.builtin(e, "len"); call != nil {
		e = call.Args[0]
	} else if g.info.Types[e].Value != nil {
		return !holds(e, func(id *ast.Ident) bool { return g.variable(id) != nil })
	}
	v := g.variable(e)
	return v != nil && slices.ContainsFunc(g.mentions[v], func(id *ast.Ident) bool {
		_, parent := g.context(id)
		_, isRanged := parent.(*ast.RangeStmt)
		return isRanged && !g.isTarget(id)
	})
}

// connected returns the slots that values can pass between, in either direction, starting from s.
func (g *graph) connected(s *slot, follow func(*use) bool) []*slot {
	found := []*slot{s}
	for i := 0; i < len(found); i++ {
		for _, t := range g.slots {
			for _, u := range t.uses {
				if u.into == nil || !follow(u) {
					continue
				}
				if t == found[i] && !slices.Contains(found, u.into.to) {
					found = append(found, u.into.to)
				} else if u.into.to == found[i] && !slices.Contains(found, t) {
					found = append(found, t)
				}
			}
		}
	}
	return found
}
