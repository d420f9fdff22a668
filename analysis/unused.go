package analysis

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// This file finds the fields whose values the program can never see, so that a decoder need not store them.
//
// Copying a struct sees none of its fields. A field is seen only if a statement selects it, or if its struct is exposed:
// compared, hashed, printed by a panic, or within reach of code that is not followed.

// A fieldKey stands for a field in all the structs that can be converted to one another, and in every version of a program.
type fieldKey struct {
	name   string
	number int
}

// UnusedFields returns the names, in order, that belong only to fields which the program never sees, among those that a
// value of type t leads to. The type may be from another version of the program.
func (f *Facts) UnusedFields(t types.Type) []string {
	if f.used == nil {
		f.used = f.findUsedFields()
	}
	used := map[string]bool{}
	eachType(t, map[types.Type]bool{}, false, func(t types.Type) {
		for i, field := range fieldsOf(t) {
			if f.followsAllUsers(field.Pkg()) {
				used[field.Name()] = used[field.Name()] || field.Embedded() || f.used[fieldKey{field.Name(), i}]
			} else if field.Exported() {
				used[field.Name()] = true
			}
		}
	})
	var unused []string
	for name := range used {
		if !used[name] {
			unused = append(unused, name)
		}
	}
	slices.Sort(unused)
	return unused
}

// followsAllUsers reports whether all the code that can name a package's types has been analysed.
func (f *Facts) followsAllUsers(pkg *types.Package) bool {
	followed := func(p *types.Package) bool {
		return slices.ContainsFunc(f.Script.Packages, func(own *script.Package) bool { return own.Types.Path() == p.Path() })
	}
	if f.tested || f.Unsafe != nil || pkg == nil || !followed(pkg) {
		return false
	}
	seen := map[*types.Package]bool{}
	for work := []*types.Package{f.Script.Main.Types}; len(work) > 0; work = work[1:] {
		for _, imported := range work[0].Imports() {
			if imported.Path() == pkg.Path() && !followed(work[0]) {
				return false
			} else if !seen[imported] {
				seen[imported], work = true, append(work, imported)
			}
		}
	}
	return true
}

func fieldsOf(t types.Type) []*types.Var {
	if s, ok := t.(*types.Struct); ok {
		return slices.Collect(s.Fields())
	}
	return nil
}

// eachType visits t and the types that its values lead to. With code, that includes what its functions and methods take and give.
func eachType(t types.Type, seen map[types.Type]bool, code bool, visit func(types.Type)) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	var parts []types.Type
	switch t := t.(type) {
	case *types.Alias:
		parts = append(parts, types.Unalias(t))
	case *types.Named:
		parts = append(parts, t.Underlying())
		if code { // Going by the origin and its arguments ends even where methods make ever new instances.
			parts = append(slices.Collect(t.TypeArgs().Types()), t.Origin().Underlying())
			for method := range t.Origin().Methods() {
				if method.Exported() {
					parts = append(parts, method.Type())
				}
			}
		}
	case *types.Signature:
		if code {
			parts = append(parts, t.Params(), t.Results())
		}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Map:
		parts = append(parts, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	}
	for _, part := range parts {
		eachType(part, seen, code, visit)
	}
}

// A fieldFinder gathers the fields that are seen.
type fieldFinder struct {
	*Facts
	used    map[fieldKey]bool
	exposed map[types.Type]bool
	reached map[*pointsto.Loc]bool
}

func (f *Facts) findUsedFields() map[fieldKey]bool {
	x := &fieldFinder{f, map[fieldKey]bool{}, map[types.Type]bool{}, map[*pointsto.Loc]bool{}}
	for site := range f.Points.Sites() {
		x.selections(site.Stmt)
		for _, v := range x.shown(site) {
			if v != nil {
				x.expose(site.Frame, v)
			}
		}
	}
	return x.used
}

// selections notes the fields that s names. One that is only assigned counts too if it can refer to other memory,
// since the library would decode into that.
func (x *fieldFinder) selections(s *ir.Stmt) {
	if s.Place != nil {
		for _, step := range s.Place.Path {
			if step.Field != nil && (s.Op != ir.Store || ir.Holds(step.Field.Type(), ir.IsReference)) {
				x.used[fieldKey{step.Field.Name(), step.Number}] = true
			}
		}
	}
	if s.Op == ir.Literal {
		for i, field := range fieldsOf(s.Dst[0].Typ.Underlying()) {
			if slices.Contains(s.Keys, i) && ir.Holds(field.Type(), ir.IsReference) {
				x.used[fieldKey{field.Name(), i}] = true
			}
		}
	}
}

// shown returns the values of which a statement may see, or let others see, more than it names.
func (x *fieldFinder) shown(site pointsto.Site) []ir.Value {
	s, own := site.Stmt, x.Points.Own(site)
	var all []ir.Value
	for _, v := range slices.Concat(s.Uses(), s.Defs()) {
		all = append(all, v)
	}
	all = append(all, s.Args...)
	switch {
	case library.Of(s) != nil && library.Of(s).Special.Decodes() && len(s.Args) == 2:
		return s.Args[:1]
	case library.OnlyMoves(s):
		return nil
	case len(site.Library()) > 0 || own.Opaque.Stmt != nil || s.Op == ir.Bind || s.IsBuiltin("panic", "print", "println", ir.Unknown):
		return all
	case s.Op == ir.Return && (site.Frame.Again || site.Frame.Async || site.Frame.Caller.Frame == nil): // perhaps to a library
		return s.Args
	case slices.ContainsFunc(slices.Concat(own.Reads, own.Writes), func(a pointsto.Access) bool { return a.Loc.Object.Library != "" }),
		slices.ContainsFunc(own.Writes, func(a pointsto.Access) bool { return a.Loc.Object.Kind == pointsto.Wild || x.Points.Given(a.Loc) }):
		return all
	case s.Op == ir.Binary && (s.Tok == token.EQL || s.Tok == token.NEQ):
		if t := s.Args[0].Type(); !ir.IsReference(t) || types.IsInterface(t) && !slices.ContainsFunc(s.Args, ir.IsZero) {
			return s.Args
		}
	case s.Op == ir.Lookup || s.Op == ir.Update || s.IsBuiltin("delete"):
		return s.Args[1:2]
	case s.Op == ir.Literal && ir.IsMap(s.Dst[0].Typ):
		return s.Args
	}
	return nil
}

// expose notes all the fields that v leads to, through interfaces too.
func (x *fieldFinder) expose(frame *pointsto.Frame, v ir.Value) {
	x.exposeType(v.Type())
	locs := slices.DeleteFunc(slices.Clone(x.Points.PointsTo(x.Points.Ref(frame, v))), func(l *pointsto.Loc) bool { return x.reached[l] })
	for _, l := range x.Points.Reach(locs) {
		x.reached[l] = true
		x.exposeType(l.Type)
	}
}

func (x *fieldFinder) exposeType(t types.Type) {
	eachType(t, x.exposed, true, func(t types.Type) {
		for i, field := range fieldsOf(t) {
			x.used[fieldKey{field.Name(), i}] = true
		}
	})
}
