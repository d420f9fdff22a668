package pointsto

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A methodSearch says which methods a library may find on a value that it is given, and how it calls them.
type methodSearch struct {
	names     []string // nil for all that are exported
	embedding *Object  // if not nil, the Box of a script's type, whose promoted methods are searched as a library's are
	deep      bool     // those of every type that reflection can reach from the value, too
	exact     bool     // the caller's description says nothing of what the methods do
	box       *Object  // if not nil, they are called through the interface that holds it, so its value is their receiver
	direct    bool     // that is so for every Box
	// ScriptOnly leaves out the types of libraries, and standardKnown those of the standard library.
	scriptOnly, standardKnown bool

	receivers Ref // the set that has the value and all that it leads to
	pool      Ref // the set from which the other arguments come, and to which the results go
}

// callMethods calls the methods that a library may find on the value in a Box.
func (a *Analysis) callMethods(site Site, box *Object, m methodSearch) {
	if pkg := a.libraryOf(box.content); m.names == nil && !m.scriptOnly && pkg != nil {
		m.names = a.askedOf(box, pkg)
	} else if m.names == nil && !m.scriptOnly && !m.deep {
		m.embedding = box
	}
	if m.direct {
		m.box = box
	}
	a.callMethodsOf(site, box.content, &m, map[types.Type]bool{})
}

// askedOf returns the methods of pkg's that a library may call on the value in a Box. The result is not nil.
//
// A library's type may have any number of methods. Another library can know only of those that it asked for,
// and of the faster ways to read and write, which in the standard library do what the plain ones do.
func (a *Analysis) askedOf(box *Object, pkg *types.Package) []string {
	names := []string{}
	if from := a.Program.Script.Library(pkg.Path()); from != nil && !from.Standard {
		names = slices.Clone(library.Upgrades)
	}
	for method := range box.reference.Underlying().(*types.Interface).Methods() {
		names = append(names, method.Name())
	}
	return names
}

// libraryOf returns the library that declares t, or what t points to. It is nil for the script's types and unnamed ones.
func (a *Analysis) libraryOf(t types.Type) *types.Package {
	if named := ir.NamedOf(t); named != nil && a.Program.Package(named.Obj().Pkg()) == nil {
		return named.Obj().Pkg()
	}
	return nil
}

func (a *Analysis) callMethodsOf(site Site, t types.Type, m *methodSearch, seen map[types.Type]bool) {
	if seen[t] || types.IsInterface(t) {
		return
	}
	seen[t] = true
	a.spend(1)
	pkg, known := a.libraryOf(t), a.leavesOut(t, m)
	if !known {
		a.callOwnMethods(site, t, m)
	}
	if !m.deep || known && ir.NamedOf(t).TypeArgs().Len() == 0 {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			if pkg == nil || known || f.Exported() || f.Embedded() { // Reflection cannot call the methods of the rest.
				a.callMethodsOf(site, f.Type(), m, seen)
			}
		}
	case *types.Map:
		a.callMethodsOf(site, u.Key(), m, seen)
	}
	if elem := ir.ElemOf(t); elem != nil {
		a.callMethodsOf(site, elem, m, seen)
	}
}

// leavesOut reports whether t is a library's type, and the caller's own model covers what its methods do.
func (a *Analysis) leavesOut(t types.Type, m *methodSearch) bool {
	pkg := a.libraryOf(t)
	if pkg == nil {
		return false
	}
	from := a.Program.Script.Library(pkg.Path())
	return m.scriptOnly || from == nil || m.standardKnown && from.Standard
}

func (a *Analysis) callOwnMethods(site Site, t types.Type, m *methodSearch) {
	receivers := []types.Type{t}
	if !ir.IsPointer(t) && m.box == nil {
		receivers = append(receivers, types.NewPointer(t))
	}
	for _, receiver := range receivers {
		for sel := range a.Program.MethodSet(receiver).Methods() {
			method := sel.Obj().(*types.Func)
			if !method.Exported() || m.names != nil && !slices.Contains(m.names, method.Name()) || !m.exact && a.covered(site, t, method) {
				continue
			} else if a.passesBy(method, m) {
				continue
			}
			fn := a.Program.Method(receiver, method.Pkg(), method.Name())
			if fn == nil || !site.first(callKey{object: m.box, fn: fn}) {
				continue
			}
			var params []types.Type
			for _, v := range fn.Params[1:] {
				params = append(params, v.Typ)
			}
			c := a.callFrom(site, m.pool, params, fn.Results)
			if c.args = slices.Insert(c.args, 0, temporary(receiver)); m.box != nil {
				c.args[0] = at(m.box.Whole(), receiver)
			} else {
				a.scatter(c.args[0], a.interior(m.receivers))
			}
			a.enter(fn, nil, c)
		}
	}
}

// passesBy reports whether a method is promoted from a library's concrete type, and would not be followed on a value
// of that type: the search leaves the type out, or the method is not asked for. Embedding changes nothing that the
// method does, and following such calls would nest the methods of an embedded file or number in every order.
func (a *Analysis) passesBy(method *types.Func, m *methodSearch) bool {
	from := method.Signature().Recv().Type()
	pkg := a.libraryOf(from)
	if pkg == nil || types.IsInterface(from) {
		return false
	}
	// A deep search goes on to the embedded value itself, and to its type arguments.
	return m.deep && a.leavesOut(from, m) || m.embedding != nil && !slices.Contains(a.askedOf(m.embedding, pkg), method.Name())
}

// covered reports whether the effects of a library's method are among those of the described call that finds it,
// which may change all that the value leads to.
func (a *Analysis) covered(site Site, t types.Type, method *types.Func) bool {
	if a.libraryOf(t) == nil || !slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return f.Uses != 0 || f.May(library.Hidden) }) {
		return false
	}
	spec := library.Describe(method, a.Program.Ref(method).Version)
	return spec != nil && !spec.May(library.Syncs|library.Hidden|library.Starts|library.Quits|library.Caller)
}
