package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A slot is a variable, a parameter, a result, a field or the value of an append, whose type could change.
type slot struct {
	form      *library.Form
	object    *types.Var // nil for an append, and for a call or a slicing that gives a table
	pkg       *script.Package
	node      ast.Node      // the name or field that declares it, or the append
	typeExpr  ast.Expr      // nil unless the script spells the type
	decl      *ast.FuncDecl // whose signature it is part of, or nil
	typ       types.Type    // as declared, perhaps with type parameters
	instances []types.Type  // what that may come to
	holders   []types.Type  // the structs that have it as a field

	uses     []*use
	inputs   []*input
	incoming []*use     // all that hand or spread a value into it
	captures []*ir.Stmt // the closures that share it
	tied     []*slot    // all that are declared with one typeExpr
	web      []*slot    // all that values pass between with no conversion, once that is decided

	real     bool     // it keeps its type
	cut      ast.Stmt // the variable is collected before this statement, and is real from there on
	reason   string   // for real or cut
	reported bool
	columns  []string // for a ReadAll, the only ones that are read; nil for all

	source *readergen.Source // what fills it, if it is described
	eager  string            // why that source does not stream
	groups *groups
	made   *ir.Stmt    // the ReadAll whose result it is, or nil
	early  *earlySplit // the loop that takes its rows as they come, or nil
}

// chunkedAt reports whether a mention of s at pos has the new type.
func (s *slot) chunkedAt(pos token.Pos) bool { return !s.real && (s.cut == nil || pos < s.cut.Pos()) }

func (s *slot) is(kind types.VarKind) bool { return s.object != nil && s.object.Kind() == kind }

// isShared reports whether more than the statements of one function can reach s.
func (s *slot) isShared() bool {
	return s.is(types.PackageVar) || s.is(types.FieldVar) || s.captures != nil
}

func (s *slot) name() string {
	switch {
	case s.object == nil && s.form == library.List:
		return "the result of append"
	case s.object == nil || s.object.Name() == "":
		return "the result"
	}
	return s.object.Name()
}

func (s *slot) refuse(reason string) { s.real, s.cut, s.reason = true, nil, reason }

// An input is one place where a slot gets a value.
type input struct {
	to      *slot
	pos     token.Pos // of the assignment, or else of the slot's own declaration
	stmt    *ir.Stmt
	sites   []site
	from    *use // nil unless the value comes from a slot
	made    bool // the value is nil or new and empty, or is a described source
	isNil   bool
	maker   ast.Expr   // which spells that value, if anything does
	typ     types.Type // as it can be written there
	renames []ast.Node // the conversions around it
}

func (in *input) chunked() bool { return in.to.chunkedAt(in.pos) }

// A use is one place where a slot's value is read. Unless it has a name in the form's table or hands the value to another
// slot, it needs the real thing.
type use struct {
	operation
	from     *slot
	into     *input // if the value, or an append's other list, goes to a slot
	pos      token.Pos
	fn       *ir.Func // with stmt, one instance of it
	stmt     *ir.Stmt
	reads    []site     // the statements that take the value from the slot
	register *ir.Var    // that holds the slot, if one does
	expr     ast.Expr   // the operand; nil if its text cannot be found
	typ      types.Type // of that operand, as it can be written there, or nil if it cannot
	// renames holds the conversions around the operand, between types that differ only in name.
	renames []ast.Node

	result     bool // it is a call's result, and not a mention of the variable that is returned
	packed     bool // it is one of several, so there is no room for a conversion
	addressed  bool
	selfAppend bool // it is the x on the right of x = append(x, ...)

	obstacle string // that the checker found
	last     bool   // nothing needs the slot's rows afterwards
	drains   bool   // nor those of any copy
}

func (u *use) chunked() bool { return u.from.chunkedAt(u.pos) }

// hands reports whether the value itself goes to another slot.
func (u *use) hands() bool { return u.into != nil && u.name == "" }

// collects reports whether the use needs the real thing.
func (u *use) collects() bool {
	return u.into == nil && u.name == "" || u.into != nil && !u.into.chunked()
}

// passes reports whether the use gives a list, or its blocks, to another list.
func (u *use) passes() bool { return u.into != nil && u.chunked() && u.into.chunked() }

// handsList reports whether the use gives a list itself to another list.
func (u *use) handsList() bool { return u.hands() && u.passes() }

func (u *use) returns() bool {
	_, ok := u.stmt.Source.(*ast.ReturnStmt)
	return ok
}

// moves reports whether the use can take the list's rows for itself. A variable that is cut is collected later.
func (u *use) moves() bool { return u.last && (u.from.cut == nil || u.selfAppend || u.returns()) }

// formOf returns the form that a type has the shape for, or nil.
func formOf(t types.Type) *library.Form {
	switch {
	case ir.IsSlice(t) && types.Identical(ir.ElemOf(t), types.NewSlice(types.Typ[types.String])):
		return library.Table
	case ir.IsSlice(t):
		return library.List
	case ir.IsMap(t) && ir.IsSlice(ir.ElemOf(t)):
		return library.Groups
	}
	return nil
}

// rowOf returns the type of the elements of a slice, or of each group.
func rowOf(t types.Type) types.Type {
	if ir.IsMap(t) {
		t = ir.ElemOf(t)
	}
	return ir.ElemOf(t)
}

func keyOf(t types.Type) types.Type { return t.Underlying().(*types.Map).Key() }

// slotOf returns the slot of a variable that has the type t in some instance, or nil if it cannot have one.
func (g *graph) slotOf(v *types.Var, t types.Type) *slot {
	if formOf(t) == nil || !g.Owns(v.Pkg()) || g.declared[v.Pos()] == nil {
		return nil
	}
	if g.byPos[v.Pos()] == nil {
		g.declare(v.Origin(), formOf(t))
	}
	return g.byPos[v.Pos()].instantiate(t)
}

func (s *slot) instantiate(t types.Type) *slot {
	s.instances = including(s.instances, t)
	return s
}

func including(list []types.Type, t types.Type) []types.Type {
	if slices.ContainsFunc(list, func(known types.Type) bool { return types.Identical(known, t) }) {
		return list
	}
	return append(list, t)
}

// declare makes the slot of v, and those of the variables that share the text of its type.
func (g *graph) declare(v *types.Var, form *library.Form) {
	pkg, node := g.Package(v.Pkg()), g.declared[v.Pos()]
	like := slot{form: form, pkg: pkg, object: v, node: node}
	declaration := node
	if _, named := node.(*ast.Ident); named {
		declaration = g.parents[node]
	}
	var names []*ast.Ident
	switch d := declaration.(type) {
	case *ast.ValueSpec:
		like.typeExpr, names = d.Type, d.Names
	case *ast.Field:
		like.typeExpr, names = d.Type, d.Names
		owner := g.parents[g.parents[d]]
		if like.decl, _ = owner.(*ast.FuncDecl); like.decl == nil {
			like.decl, _ = g.parents[owner].(*ast.FuncDecl)
		}
		// Values pass unseen between struct types that are spelt alike, unless each has a name.
		spec, _ := g.parents[owner].(*ast.TypeSpec)
		_, variadic := d.Type.(*ast.Ellipsis)
		like.real = variadic || v.Embedded() || like.decl == nil && (!v.IsField() || spec == nil || spec.Assign.IsValid())
	case *ast.AssignStmt:
	default:
		like.real = true
	}
	tied := []*slot{new(like)}
	for _, name := range names {
		if other, ok := pkg.Info.Defs[name].(*types.Var); ok && like.typeExpr != nil && name != node {
			like.object, like.node = other, name
			tied = append(tied, new(like))
		}
	}
	for _, s := range tied {
		s.typ, s.tied = s.object.Type(), tied
		g.slots, g.byPos[s.object.Pos()] = append(g.slots, s), s
	}
}

// canRetype reports whether nothing but the uses that have been found depends on the type of s.
func (g *graph) canRetype(s *slot) bool {
	if formOf(s.typ) == nil || g.isMarkedSerial(s.node.Pos()) || s.typeExpr != nil && !g.canName(s.typ, s.typeExpr.Pos()) {
		return false
	}
	// Only one package's mentions are rewritten, and its tests are no part of the program.
	visible := func(object types.Object) bool {
		return s.pkg == g.Script.Main && g.options.KeepTypes || s.pkg != g.Script.Main && object.Exported()
	}
	if slices.ContainsFunc(s.holders, func(t types.Type) bool { return g.UsageOf(t).Exposed }) {
		return false
	}
	if s.decl == nil {
		return s.object == nil || s.name() != "_" && (s.is(types.LocalVar) || !visible(s.object))
	}
	fn := s.pkg.Info.Defs[s.decl.Name].(*types.Func)
	if s.decl.Body == nil || visible(fn) || g.referenced[fn] {
		return false
	}
	recv := fn.Signature().Recv()
	if recv == nil {
		return true
	}
	// A method's signature decides which interfaces its type has. One whose receiver changes becomes a plain function.
	if s.object == recv && (fn.Signature().RecvTypeParams() != nil || fn.Signature().Params().Len() > 0 && fn.Signature().Params().At(0).Name() == "" ||
		slices.ContainsFunc(s.inputs, func(in *input) bool { return !isMethodCall(s.pkg, in.stmt) || g.looksAtCallers(in) })) {
		return false
	}
	return !g.abstract[fn.Name()] && (!fn.Exported() || fn.Signature().RecvTypeParams() == nil && !g.UsageOf(ir.NamedOf(recv.Type())).Exposed)
}

// isMethodCall reports whether s is spelt x.m(...), with one expression for each argument, so that x can be put before those.
func isMethodCall(pkg *script.Package, s *ir.Stmt) bool {
	call, _ := s.Node.(*ast.CallExpr)
	if s.Op != ir.Call || call == nil {
		return false
	}
	_, ok := embedding(pkg, call)
	return ok && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { _, several := pkg.Info.TypeOf(arg).(*types.Tuple); return several })
}

func (g *graph) looksAtCallers(in *input) bool {
	return slices.ContainsFunc(in.sites, func(s site) bool { return g.Points.Effects(s).Caller })
}

// canName reports whether the chunked form of t can be written at pos.
func (g *graph) canName(t types.Type, pos token.Pos) bool {
	pkg, _ := g.Script.FileOf(pos)
	naming := g.From(pkg.Types)
	return formOf(t) != nil && naming.CanNameAt(rowOf(t), pos) && (!ir.IsMap(t) || naming.CanNameAt(keyOf(t), pos))
}

// canConvertTo reports whether a plain slice can be made a t at pos. It cannot if t is nil.
func (g *graph) canConvertTo(t types.Type, pos token.Pos) bool {
	pkg, _ := g.Script.FileOf(pos)
	return t != nil && (!isNamed(t) || g.From(pkg.Types).CanNameAt(t, pos))
}

// typeAt returns the slot's type as it can be written at pos in fn, where it comes to instance, or nil.
// The text of a generic function must serve all its instances.
func (g *graph) typeAt(s *slot, instance types.Type, fn *ir.Func, pos token.Pos) types.Type {
	if !fn.Generic && g.canName(instance, pos) {
		return instance
	} else if g.canName(s.typ, pos) {
		return s.typ
	}
	return nil
}

// at names a place for a message.
func (g *graph) at(pos token.Pos) string {
	p := g.Script.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", p.Filename, p.Line)
}

// join gives each slot its web: those that it is tied to, or linked with by a use that satisfies follow.
func join(slots []*slot, follow func(*use) bool) {
	for _, s := range slots {
		if s.web == nil {
			web := reach(s, func(t *slot) []*slot { return append(t.neighbours(follow), t.tied...) })
			for _, t := range web {
				t.web = web
			}
		}
	}
}

// connected returns s and the slots that it is linked with, in either direction, by uses that satisfy follow.
func connected(s *slot, follow func(*use) bool) []*slot {
	return reach(s, func(t *slot) []*slot { return t.neighbours(follow) })
}

func (s *slot) neighbours(follow func(*use) bool) (found []*slot) {
	for _, u := range slices.Concat(s.uses, s.incoming) {
		if u.into != nil && follow(u) {
			found = append(found, u.from, u.into.to)
		}
	}
	return found
}

// reach returns first and all that next leads to from it.
func reach(first *slot, next func(*slot) []*slot) (list []*slot) {
	seen := map[*slot]bool{}
	for work := []*slot{first}; len(work) > 0; work = work[1:] {
		if s := work[0]; !seen[s] {
			seen[s], list, work = true, append(list, s), append(work, next(s)...)
		}
	}
	return list
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(x T) bool { return !keep(x) })
}
