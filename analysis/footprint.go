package analysis

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Footprint is all that some code may use, through any depth of calls. It says whether that code gives the
// same results in another process, which has run none of the script's initialisers and has only copies of its values.
// That holds if all that it reads can be copied, and nothing that it does tells a copy, or the process, from the original.
//
// A function value or an interface cannot be copied, so the code makes all those that it uses. Following names
// therefore finds all that it calls, with no points-to analysis: the facts may be those of [New].
type Footprint struct {
	// These are set first.
	Home       *types.Package // where the variables must be named
	ReadsFiles bool           // the other process has the same files

	Globals   []*types.Var // that must be copied
	Sentinels []*types.Var // see Facts.Sentinel
	Zoned     bool         // it may use the local time zone
	Obstacle  string       // the first reason that the code must stay, or ""

	facts   *Facts
	seen    map[*ir.Func]bool
	boxed   map[types.Type]bool
	offered []*types.Selection // methods that are behind interfaces, and not yet known to be called
	called  map[string]bool    // through an interface, by name
}

// Footprint returns that of no code.
func (f *Facts) Footprint(home *types.Package) *Footprint {
	return &Footprint{Home: home, facts: f, seen: map[*ir.Func]bool{nil: true}, boxed: map[types.Type]bool{}, called: map[string]bool{}}
}

// Refuse gives a reason that the code must stay. The position may be missing.
func (p *Footprint) Refuse(pos token.Pos, format string, args ...any) {
	if p.Obstacle != "" {
		return
	}
	p.Obstacle = fmt.Sprintf(format, args...)
	if at := p.facts.Script.Fset.Position(pos); at.IsValid() && at.Filename != script.GeneratedName {
		p.Obstacle += fmt.Sprintf(" (%s)", at)
	}
}

// Add adds a function.
func (p *Footprint) Add(fn *ir.Func) {
	p.follow(fn)
	for {
		i := slices.IndexFunc(p.offered, func(m *types.Selection) bool {
			return p.called[m.Obj().Name()] || library.CalledByPortable(m.Obj().Name())
		})
		if i < 0 {
			return
		}
		method := p.offered[i]
		p.offered = slices.Delete(p.offered, i, i+1)
		p.follow(p.facts.Method(method.Recv(), method.Obj().Pkg(), method.Obj().Name()))
	}
}

func (p *Footprint) follow(fn *ir.Func) {
	if p.seen[fn] {
		return
	}
	p.seen[fn] = true
	for s := range ir.All(fn.Body) {
		p.statement(s)
		p.follow(s.Func)
		for _, ref := range funcRefs(s) {
			p.function(ref, s.Pos)
		}
		for _, v := range slices.Concat(s.Uses(), s.Dst) {
			if v.Global {
				p.Global(v.Object, s.Pos)
			}
			p.Zoned = p.Zoned || leadsTo(v.Typ, isZone)
			if m, ok := v.Typ.Underlying().(*types.Map); ok {
				p.compares(m.Key(), s.Pos)
			}
		}
	}
}

func (p *Footprint) statement(s *ir.Stmt) {
	switch {
	case s.IsBuiltin("cap", "recover", "print", "println"):
		p.Refuse(s.Pos, "it calls %s", s.Name)
	case s.IsBuiltin(ir.Unknown):
		p.Refuse(s.Pos, "it uses package unsafe")
	case s.Op == ir.Binary && (s.Tok == token.EQL || s.Tok == token.NEQ) && !ir.IsZero(s.Args[0]) && !ir.IsZero(s.Args[1]):
		p.compares(s.Args[0].Type(), s.Pos)
	case s.Op == ir.Convert && types.IsInterface(s.Dst[0].Typ):
		p.offer(s.Args[0].Type())
	case s.Op == ir.Row && (s.Callee != nil || s.RowOp == ir.RowFill): // It stands for a library's call, with operands that may not be boxed.
		for _, v := range s.Uses() {
			p.offer(v.Typ)
		}
	case s.Method != nil:
		p.called[s.Method.Name()] = true
	}
}

func (p *Footprint) offer(t types.Type) {
	p.offered = append(p.offered, p.facts.methodsWithin(t, p.boxed)...)
}

// compares lets errors through: none is ever copied, so those that a process compares are its own.
func (p *Footprint) compares(t types.Type, pos token.Pos) {
	if ir.Holds(t, func(t types.Type) bool { return ir.IsReference(t) && !ir.IsError(t) }) {
		p.Refuse(pos, "it compares values of type %s, which hold addresses", p.Spell(t))
	}
}

func (p *Footprint) function(ref *ir.FuncRef, pos token.Pos) {
	fn := ref.Object
	if pkg := p.facts.Package(fn.Pkg()); pkg != nil {
		body := p.facts.Func(ref)
		if pkg.Cgo || body == nil {
			p.Refuse(pos, "it calls %s, which may not be written in Go", fn.Name())
		} else {
			p.follow(body)
		}
		return
	}
	for _, t := range ref.TypeArgs { // A library may find their methods by reflection.
		p.offer(t)
	}
	if !library.InRuntime(fn) {
		for _, t := range comparedBy(ref) {
			p.compares(t, pos)
		}
		p.standard(fn, pos)
	} else if why := library.Homebound[library.Name{Path: fn.Pkg().Path(), Name: fn.Name()}]; why != "" && !p.ReadsFiles {
		p.Refuse(pos, "%s", why)
	}
}

func (p *Footprint) standard(object types.Object, pos token.Pos) {
	if !library.Portable(object) && !(p.ReadsFiles && library.OnlyReadsFiles(object)) {
		p.Refuse(pos, "it uses %s, which belongs to one process", library.FullName(object))
	}
}

// Global adds a package-level variable.
func (p *Footprint) Global(v *types.Var, pos token.Pos) {
	perProcess := slices.ContainsFunc(library.PerProcess, func(n library.Name) bool { return n.IsType(v.Type()) })
	switch pkg := p.facts.Package(v.Pkg()); {
	case perProcess || library.InRuntime(v) || slices.Contains(p.Globals, v) || slices.Contains(p.Sentinels, v):
	case pkg == nil:
		p.standard(v, pos)
	case !pkg.Own || v.Pkg() != p.Home && !imports(p.Home, v.Pkg()):
		p.Refuse(pos, "it reads %s.%s, a variable of a package that makeparallel cannot copy from", v.Pkg().Name(), v.Name())
	case v.Pkg() == p.Home && p.facts.Sentinel(v) != nil:
		p.Sentinels = append(p.Sentinels, v)
	default:
		p.Globals = append(p.Globals, v)
		p.Copies("it reads "+v.Name(), v.Type(), pos)
	}
}

func imports(from, to *types.Package) bool {
	seen := map[*types.Package]bool{}
	for queue := from.Imports(); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(slices.Clip(queue), queue[0].Imports()...)
		}
	}
	return seen[to]
}

// Sentinel returns the text of a package-level error that is made from a constant and never assigned again, or nil.
// Only its identity and text matter, so another process can make its own.
func (f *Facts) Sentinel(v *types.Var) *ir.Const {
	if !ir.IsError(v.Type()) {
		return nil
	}
	var text *ir.Const
	cell := f.Global(v)
	for _, fn := range f.Functions() {
		for s := range ir.All(fn.Body) {
			if s.Op == ir.Load || !slices.Contains(s.Uses(), cell) {
				continue
			}
			if fn != f.Entry() || s.Op != ir.Store || s.Place.Root != cell {
				return nil
			}
			made := f.Graph(fn).Def(s.Args[0])
			if made == nil || !slices.ContainsFunc(funcRefs(made), func(ref *ir.FuncRef) bool { return ref == made.Callee && library.NewError.Names(ref.Object) }) {
				return nil
			}
			text, _ = made.Args[0].(*ir.Const)
		}
	}
	return text
}

// Spell names a type in a message.
func (p *Footprint) Spell(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == p.Home {
			return ""
		}
		return pkg.Name()
	})
}

// Copies refuses unless values of type t can be copied to another process.
func (p *Footprint) Copies(what string, t types.Type, pos token.Pos) {
	if part := p.facts.uncopyable(t, map[types.Type]bool{}); part != nil {
		p.Refuse(pos, "%s, and a value of type %s cannot be copied to another rank", what, p.Spell(part))
	}
}

// uncopyable returns a part of t that cannot be copied, or nil.
func (f *Facts) uncopyable(t types.Type, seen map[types.Type]bool) types.Type {
	if t = types.Unalias(t); seen[t] || ir.IsError(t) || library.Copyable(t) { // The runtime refuses any error but nil and the sentinels.
		return nil
	}
	seen[t] = true
	parts := PartsOf(t)
	if named, ok := t.(*types.Named); ok && f.Package(named.Obj().Pkg()) == nil && named.Obj().Pkg() != nil {
		// Only a library knows whether its values depend on their addresses.
		switch {
		case library.List.Becomes.IsType(t) || library.Groups.Becomes.IsType(t):
			parts = slices.Collect(named.TypeArgs().Types())
		case ir.Holds(t, ir.IsReference) || library.Locks(named.Obj().Pkg().Path()):
			return t
		}
	}
	if ir.IsReference(t) && (ir.ElemOf(t) == nil || ir.IsChan(t)) {
		return t
	}
	for _, part := range parts {
		if found := f.uncopyable(part, seen); found != nil {
			return found
		}
	}
	return nil
}
