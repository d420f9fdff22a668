package substitute

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A graph holds the program's slots, and the ways in which values pass between them. It is read off the lowered form,
// where each operand is followed back through the temporaries to the slot that it comes from.
type graph struct {
	checker
	outline
	options Options

	slots      []*slot
	byPos      map[token.Pos]*slot // of the declaration, or of an append's parenthesis
	uses       map[operand]*use
	inputs     map[operand]*input
	usesAt     map[*ir.Stmt][]*use
	frames     map[*ir.Func][]*pointsto.Frame
	scanned    map[*ir.Func]bool
	referenced map[*types.Func]bool // it is reached other than by a plain call
	ranges     map[ast.Node][]site
	readers    map[ast.Node]bool // the loops that take rows from a reader
	closures   map[*ir.Stmt][]site
	jumps      map[ast.Node]bool // the functions that have a goto
	inAdd      map[*ir.Stmt]bool // what an add does, other than computing its key and value

	fusions   []*fusion
	fused     map[ast.Node]*fusion // by its loop, and by each of its adds
	described *streaming
}

// An operand is the same for all the statements that are lowered from one piece of text.
type operand struct {
	source, node ast.Node
	op           ir.Op
	name         string
	index        int
	from, to     *slot
	maker        ast.Expr
}

func newGraph(facts *analysis.Facts, o Options) *graph {
	g := &graph{
		checker: checker{facts}, outline: newOutline(facts.Script), options: o, byPos: map[token.Pos]*slot{},
		uses: map[operand]*use{}, inputs: map[operand]*input{}, usesAt: map[*ir.Stmt][]*use{}, frames: map[*ir.Func][]*pointsto.Frame{},
		scanned: map[*ir.Func]bool{}, referenced: map[*types.Func]bool{}, ranges: map[ast.Node][]site{}, readers: map[ast.Node]bool{},
		closures: map[*ir.Stmt][]site{}, jumps: map[ast.Node]bool{}, inAdd: map[*ir.Stmt]bool{}, fused: map[ast.Node]*fusion{},
	}
	for _, f := range g.Points.Frames {
		g.frames[f.Func] = append(g.frames[f.Func], f)
	}
	for _, f := range g.Points.Frames {
		g.scan(f.Func)
	}
	// Code that never runs must still compile. It is lowered only in the packages where something may change.
	changing := map[*types.Package]bool{}
	for _, s := range g.slots {
		changing[s.pkg.Types] = changing[s.pkg.Types] || g.isSeed(s)
	}
	for _, pkg := range g.Script.Packages {
		if changing[pkg.Types] {
			for fn := range g.DeclaredIn(pkg) {
				g.scan(fn)
			}
		}
	}
	g.slots = filter(g.slots, func(s *slot) bool {
		s.real = s.real || !changing[s.pkg.Types] || !g.isCandidate(s) || !g.canRetype(s)
		slices.SortStableFunc(s.uses, func(a, b *use) int { return cmp.Compare(a.pos, b.pos) })
		if !s.real {
			for _, u := range s.uses {
				g.checkUse(u)
			}
		}
		return changing[s.pkg.Types]
	})
	slices.SortFunc(g.slots, func(a, b *slot) int {
		return cmp.Or(cmp.Compare(a.node.Pos(), b.node.Pos()), cmp.Compare(a.node.End(), b.node.End()))
	})
	return g
}

// isCandidate reports whether s is of the kind that is being looked for.
func (g *graph) isCandidate(s *slot) bool {
	if g.options.tables {
		return s.form == library.Table && !isNamed(s.typ)
	}
	return g.hasRows(s)
}

// isSeed reports whether a value that may be substituted begins in s.
func (g *graph) isSeed(s *slot) bool {
	if g.options.tables {
		return s.made != nil
	}
	return g.hasRows(s) && (g.isFilled(s, nil) || slices.ContainsFunc(s.uses, isAdd))
}

// checkUse puts u to the test that all substituted values share.
func (g *graph) checkUse(u *use) {
	s := u.from
	if u.expr == nil && s.object != nil {
		u.expr = g.soleMention(s.pkg.Info, u.node, s.object)
	}
	// Any number of goroutines may have copies of a list, but not of a pointer to groups.
	u.shared = s.form == library.Groups || s.isShared() && !u.result
	switch {
	case isAdd(u):
		_, u.loads, _ = partsOf(u)
	case s.form == library.Groups && (u.stmt.Op == ir.Lookup || u.name == library.OpLen), u.name == library.OpGet, u.name == library.OpHead:
		u.loads = u.stmt.Node
	case !u.result && u.expr != nil:
		u.loads = u.expr
	}
	if u.addressed || u.loads == nil && u.register == nil && !u.result {
		u.obstacle = "is changed indirectly"
	} else {
		u.obstacle = g.obstacle(u.operation)
	}
}

func (g *graph) sitesOf(fn *ir.Func, s *ir.Stmt) (sites []site) {
	for _, f := range g.frames[fn] {
		sites = append(sites, site{Frame: f, Stmt: s})
	}
	return sites
}

func (g *graph) scan(fn *ir.Func) {
	if fn == nil || g.scanned[fn] {
		return
	}
	g.scanned[fn] = true
	if fn.Syntax == nil && fn.Method != nil { // It is how an interface or a method expression calls one.
		g.referenced[fn.Method.Origin()] = true
		return
	}
	g.jumps[fn.Syntax] = fn.HasGoto
	for _, s := range g.Graph(fn).Stmts {
		g.noteFunctions(s)
		if s.Op == ir.Closure {
			g.closures[s] = g.sitesOf(fn, s)
		} else if s.Op == ir.Range {
			g.ranges[s.Node] = append(g.ranges[s.Node], g.sitesOf(fn, s)...)
		} else if library.RoleOf(s).Reads() {
			g.noteReader(g.sitesOf(fn, s))
		}
		if pkg, _ := g.Script.FileOf(s.Pos); pkg == nil || !pkg.Own {
			continue
		}
		for i, v := range s.Args {
			if v != nil && !g.passesThrough(fn, s) {
				g.noteOperand(fn, s, i, v)
			}
		}
		// A range's own load of an element is part of that operation.
		if p := s.Place; p != nil && p.Kind == ir.Elem && !g.loadsRow(fn, s) {
			g.noteOperand(fn, s, -1, p.Root)
		} else if s.Op == ir.Addr {
			g.noteAddress(fn, s, g.slotAt(p))
		}
	}
}

// noteFunctions notes the functions that s names, and scans them in case they never run.
func (g *graph) noteFunctions(s *ir.Stmt) {
	for _, operand := range s.Operands() {
		if ref, ok := (*operand).(*ir.FuncRef); ok {
			if operand != &s.Callee || s.Op != ir.Call || s.Mode != ir.Now {
				g.referenced[ref.Object] = true
			}
			if len(ref.TypeArgs) > 0 {
				g.scan(g.Func(ref))
			}
		}
	}
	if s.Op == ir.Closure {
		for _, free := range s.Func.Free {
			if captured := g.variable(free); captured != nil {
				captured.captures = append(captured.captures, s)
			}
		}
		g.scan(s.Func)
	}
}

func (g *graph) noteReader(sites []site) {
	for _, s := range sites {
		innermost := true
		for loop := range g.LoopsAround(s) {
			// A loop over a function repeats whenever the reader's own loop does.
			if innermost || loop.Stmt.Op == ir.Range && ir.IsFunc(loop.Stmt.Args[0].Type()) {
				g.readers[loop.Stmt.Node] = true
			}
			innermost = false
		}
	}
}

// passesThrough reports whether s only moves a value to a temporary, or is done for a closure or for named results,
// where the variable stays what it is.
func (g *graph) passesThrough(fn *ir.Func, s *ir.Stmt) bool {
	return s.Op == ir.Copy && s.Dst[0].Object == nil || renames(s) || s.Op == ir.Closure ||
		s.Op == ir.Return && fn.Object != nil && fn.Object.Signature().Results().At(0).Name() != ""
}

func renames(s *ir.Stmt) bool {
	return s.Op == ir.Convert && formOf(s.Dst[0].Typ) != nil && types.Identical(s.Dst[0].Typ.Underlying(), s.Args[0].Type().Underlying())
}

func (g *graph) loadsRow(fn *ir.Func, s *ir.Stmt) bool {
	loop := g.Graph(fn).Def(s.Place.Index)
	return loop != nil && loop.Op == ir.Range && loop.Args[0] == s.Place.Root
}

// variable returns the slot of the variable that v is, or is the cell of, or nil.
func (g *graph) variable(v ir.Value) *slot {
	switch register, _ := v.(*ir.Var); {
	case register == nil || register.Object == nil:
		return nil
	case register.Cell:
		return g.slotOf(register.Object, ir.ElemOf(register.Typ))
	default:
		return g.slotOf(register.Object, register.Typ)
	}
}

// slotAt returns the slot of the variable or field that p is, or nil.
func (g *graph) slotAt(p *ir.Place) (found *slot) {
	if root, _ := p.Root.(*ir.Var); len(p.Path) == 0 && root != nil && root.Cell {
		return g.variable(root)
	}
	for holder, step := range p.Steps() {
		found = g.field(holder, step.Field)
	}
	return found
}

func (g *graph) field(holder types.Type, f *types.Var) (found *slot) {
	if f != nil {
		if found = g.slotOf(f, f.Type()); found != nil {
			found.holders = including(found.holders, holder)
		}
	}
	return found
}

func (g *graph) appendOf(s *ir.Stmt) *slot {
	call := s.Node.(*ast.CallExpr)
	if g.byPos[call.Lparen] == nil {
		pkg, _ := g.Script.FileOf(s.Pos)
		t := pkg.Info.TypeOf(call)
		g.byPos[call.Lparen] = &slot{form: library.List, pkg: pkg, node: call, typ: t, real: len(call.Args) != len(s.Args) || !g.canName(t, s.Pos)}
		g.slots = append(g.slots, g.byPos[call.Lparen])
	}
	return g.byPos[call.Lparen].instantiate(s.Dst[0].Typ)
}

// origin follows an operand back. It returns the value as it was first had, the statement that gave it unless it is a register
// or a constant, the first statement to hold it, and the explicit conversions on the way.
func (g *graph) origin(fn *ir.Func, s *ir.Stmt, v ir.Value) (value ir.Value, def, read *ir.Stmt, conversions []ast.Node) {
	for read = s; ; v = def.Args[0] {
		if register, ok := v.(*ir.Var); !ok || register.Object != nil {
			return v, nil, read, conversions
		}
		if def = g.Graph(fn).Def(v); def == nil || def.Op != ir.Copy && !renames(def) {
			return v, def, cmp.Or(def, read), conversions
		}
		if read = def; def.Node != nil {
			conversions = append(conversions, def.Node)
		}
	}
}

// source returns the slot from which def has taken a value, or nil.
func (g *graph) source(def *ir.Stmt, value ir.Value) *slot {
	switch {
	case def == nil:
		return g.variable(value)
	case def.Op == ir.Load:
		return g.slotAt(def.Place)
	case def.IsBuiltin("append"):
		return g.appendOf(def)
	case g.options.tables && (def.Op == ir.Slice || makesTable(def)):
		return g.tableOf(def)
	}
	if ref, ok := def.Callee.(*ir.FuncRef); ok && def.Op == ir.Call {
		return g.slotOf(ref.Object.Signature().Results().At(slices.Index(def.Dst, value.(*ir.Var))), value.Type())
	}
	return nil
}

// target returns the slot to which s hands its operand i, or nil.
func (g *graph) target(fn *ir.Func, s *ir.Stmt, i int) *slot {
	ref, _ := s.Callee.(*ir.FuncRef)
	switch {
	case i < 0:
	case s.Op == ir.Copy, s.Op == ir.New && s.Dst[0].Cell:
		return g.variable(s.Dst[0])
	case s.Op == ir.Store:
		return g.slotAt(s.Place)
	case s.Op == ir.Literal:
		if t, ok := s.Dst[0].Typ.Underlying().(*types.Struct); ok {
			return g.field(s.Dst[0].Typ, t.Field(s.Keys[i]))
		}
	case s.Op == ir.Return && fn.Object != nil:
		return g.slotOf(fn.Object.Signature().Results().At(i), fn.Results[i])
	case g.options.tables && s.Op == ir.Slice:
		return g.tableOf(s)
	case s.IsBuiltin("append") && (i == 0 || s.Spread):
		return g.appendOf(s)
	case s.Op == ir.Call && ref != nil:
		params := slices.Collect(ref.Object.Signature().Params().Variables())
		if recv := ref.Object.Signature().Recv(); recv != nil {
			params = slices.Insert(params, 0, recv)
		}
		return g.slotOf(params[min(i, len(params)-1)], s.Args[i].Type())
	}
	return nil
}

// noteOperand notes where operand i of s comes from and goes to. The root of a place is number -1.
func (g *graph) noteOperand(fn *ir.Func, s *ir.Stmt, i int, v ir.Value) {
	if cell, ok := v.(*ir.Var); ok && cell.Cell {
		g.noteAddress(fn, s, g.variable(cell))
	}
	if formOf(v.Type()) == nil {
		return
	}
	value, def, read, conversions := g.origin(fn, s, v)
	if param, ok := value.(*ir.Var); ok && param.Object == nil && def == nil { // A parameter moves to its cell.
		return
	}
	from, to := g.source(def, value), g.target(fn, s, i)
	key := operand{source: s.Source, node: s.Node, op: s.Op, index: i, from: from, to: to}
	if from != nil {
		var part bool
		if key.name, key.node, part = g.classify(fn, s, i); part {
			return
		}
	}
	if constant, ok := value.(*ir.Const); ok {
		key.maker = constant.Node
	} else if def != nil {
		key.maker, _ = def.Node.(ast.Expr)
	}
	in := g.inputs[key]
	if in == nil {
		in = &input{to: to, pos: s.Pos, stmt: s, maker: key.maker, renames: conversions}
		if g.inputs[key] = in; to != nil {
			g.connect(in, fn, value, def, i > 0 && to.object == nil)
		}
	}
	in.sites = append(in.sites, g.sitesOf(fn, s)...)
	if from == nil {
		return
	}
	u := g.uses[key]
	if u == nil {
		u = &use{from: from, fn: fn, stmt: s, pos: s.Pos, expr: key.maker, selfAppend: true}
		if u.operation = (operation{form: from.form, name: key.name, node: key.node}); u.expr != nil {
			u.pos, u.result, u.packed = u.expr.Pos(), def.Op != ir.Load, len(def.Dst) > 1
		}
		if u.typ, u.renames = g.typeAt(from, value.Type(), fn, u.pos), conversions; to != nil {
			u.into, in.from, to.incoming = in, u, append(to.incoming, u)
		}
		if def == nil {
			u.register = value.(*ir.Var)
		}
		g.uses[key], from.uses = u, append(from.uses, u)
	}
	u.selfAppend = u.selfAppend && i == 0 && g.isSelfAppend(fn, s)
	u.sites, u.reads = in.sites, append(u.reads, g.sitesOf(fn, read)...)
	g.usesAt[s] = append(g.usesAt[s], u)
}

// connect completes a new input. What an append spreads does not become its value, and so need not be a list.
func (g *graph) connect(in *input, fn *ir.Func, value ir.Value, def *ir.Stmt, spread bool) {
	s := in.to
	if s.decl != nil && in.stmt.Op != ir.Copy && in.stmt.Op != ir.Store {
		in.pos = s.node.Pos()
	}
	if !spread {
		s.inputs = append(s.inputs, in)
	}
	i := slices.IndexFunc(g.options.Sources, func(source readergen.Source) bool { return source.Name == s.name() && source.Lazy })
	if i >= 0 && s.pkg == g.Script.Main && s.is(types.PackageVar) && fn == g.Entry() {
		s.source, in.made, in.maker, in.typ, in.renames = &g.options.Sources[i], true, in.stmt.Source.(ast.Expr), s.typ, nil
		return
	}
	in.isNil = ir.IsZero(value)
	if in.made = in.isNil || def != nil && analysis.MakesEmpty(def); in.made && in.maker != nil {
		in.typ = g.typeAt(s, value.Type(), fn, in.maker.Pos())
		in.made = in.typ != nil && !g.isMarkedSerial(in.maker.Pos())
		if def != nil && len(def.Args) > 0 { // The runtime takes a capacity as an int.
			in.made = in.made && types.Identical(def.Args[len(def.Args)-1].Type(), types.Typ[types.Int])
		}
	}
}

func (g *graph) noteAddress(fn *ir.Func, s *ir.Stmt, of *slot) {
	if of != nil {
		u := &use{operation: operation{form: of.form, node: s.Source, sites: g.sitesOf(fn, s)}, from: of, fn: fn, stmt: s, pos: s.Pos, addressed: true}
		of.uses = append(of.uses, u)
	}
}

// classify returns the name that the table has for what s does with its operand i, or "", and the text that does it.
// Part says that s belongs to an operation which is noted elsewhere.
func (g *graph) classify(fn *ir.Func, s *ir.Stmt, i int) (name string, node ast.Node, part bool) {
	node = cmp.Or(s.Node, s.Source)
	ref, _ := s.Callee.(*ir.FuncRef)
	switch {
	case g.options.tables && s.Mode == ir.Now && (i < 0 || s.Op == ir.Slice || s.Op == ir.Call || s.Op == ir.Convert):
		name, node = g.classifyTable(fn, s, i)
		return name, node, false
	case i < 0 || s.Mode != ir.Now:
		return "", node, false
	case s.IsBuiltin("len"):
		name = library.OpLen
	case s.Op == ir.Range && s.Node.(*ast.RangeStmt).Tok != token.ASSIGN:
		name = library.OpRange
	case s.IsBuiltin("append") && s.Spread && i == 1:
		name = library.OpConcat
	case s.Op == ir.Binary:
		name = library.OpIsNil
	case (s.Op == ir.Lookup || s.Op == ir.Update) && i == 0:
		return g.classifyIndex(fn, s)
	case s.Op == ir.Call && ref != nil && i == 0 && len(s.Node.(*ast.CallExpr).Args) == len(s.Args):
		name = ref.Object.FullName()
	}
	if _, listed := formOf(s.Args[i].Type()).Operations[name]; !listed {
		name = ""
	}
	return name, node, false
}

// soleUse returns the only statement that uses the first result of s, or nil. So it does if s is nil.
func (g *graph) soleUse(fn *ir.Func, s *ir.Stmt) *ir.Stmt {
	if s == nil || len(s.Dst) == 0 || s.Dst[0].Object != nil || len(g.Graph(fn).Uses[s.Dst[0]]) != 1 {
		return nil
	}
	return g.Graph(fn).Uses[s.Dst[0]][0]
}

// isSelfAppend reports whether s is the append in x = append(x, ...).
func (g *graph) isSelfAppend(fn *ir.Func, s *ir.Stmt) bool {
	set := g.soleUse(fn, s)
	if !s.IsBuiltin("append") || set == nil || !assignsOne(s.Source) {
		return false
	}
	load := g.Graph(fn).Def(s.Args[0])
	return set.Op == ir.Copy && ir.Value(set.Dst[0]) == s.Args[0] ||
		set.Op == ir.Store && load != nil && load.Op == ir.Load && load.Source == s.Source && g.SamePlace(fn, g.frames[fn], load.Place, set.Place)
}
