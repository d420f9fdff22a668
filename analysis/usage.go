package analysis

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Usage says what a program does with the values of one type, wherever they came from. Types with identical underlying
// types have one between them, since values pass between such types with no conversion to be seen.
type Usage struct {
	// Exposed says that a value which leads to one is compared, converted, or given to code that has no source. Any of those
	// may look at all its fields, and find its methods.
	Exposed bool
	// Inspected is Exposed, but not for the generic code of containers, which only moves such values about.
	Inspected bool
	Copies    []pointsto.Site // where a struct is copied out of a variable or out of memory

	// These are for pointers.
	Changed  bool // the user's code takes such an address, writes through one, or shares one with code that is not followed
	Compared bool // with another that is not nil, or as a key
}

// UsageOf returns the usage of t.
func (f *Facts) UsageOf(t types.Type) *Usage {
	if f.usages == nil {
		f.usages = new(typeutil.Map)
		for s := range f.Points.Sites() {
			f.noteExposure(s)
			f.noteCopies(s)
			f.notePointers(s)
		}
	}
	u, _ := f.usages.At(t.Underlying()).(*Usage)
	if u == nil {
		u = new(Usage)
		f.usages.Set(t.Underlying(), u)
	}
	return u
}

// TellsFromCopy returns a statement that makes a pointer into some memory, if pointers of its type may be compared.
func (f *Facts) TellsFromCopy(memory []pointsto.Access) (pointsto.Site, bool) {
	for at := range f.Points.Sites() {
		if s := at.Stmt; (s.Op == ir.Addr || s.Op == ir.Convert) && ir.IsPointer(s.Dst[0].Typ) {
			if u := f.UsageOf(s.Dst[0].Typ); (u.Compared || u.Inspected) && f.Points.Overlaps(memory, at.Frame.Pointees(s.Dst[0])) {
				return at, true
			}
		}
	}
	return pointsto.Site{}, false
}

func (f *Facts) expose(t types.Type, inspected bool) {
	u := f.UsageOf(t)
	if u.Inspected || u.Exposed && !inspected {
		return
	}
	u.Exposed, u.Inspected = true, inspected
	for _, part := range slices.Concat(PartsOf(t), passedBy(t)) {
		f.expose(part, inspected)
	}
}

func (f *Facts) noteExposure(at pointsto.Site) {
	var seen []ir.Value
	inspected := true
	switch s := at.Stmt; s.Op {
	case ir.Binary:
		if t := s.Args[0].Type(); !ir.IsReference(t) {
			seen = s.Args[:1]
		}
	case ir.Convert:
		from, to := s.Args[0].Type(), s.Dst[0].Typ
		renames := (ir.IsSlice(from) || ir.IsMap(from)) && types.Identical(from.Underlying(), to.Underlying())
		if !renames && (s.Dst[0].Object != nil || slices.ContainsFunc(f.Graph(at.Frame.Func).Uses[s.Dst[0]], looksInside)) {
			seen = []ir.Value{s.Args[0], s.Dst[0]}
		}
	case ir.Lookup, ir.Update:
		seen = s.Args[1:2]
	case ir.Literal:
		if m, ok := s.Dst[0].Typ.Underlying().(*types.Map); ok {
			f.expose(m.Key(), true)
		}
	case ir.Call, ir.Bind:
		ref, _ := s.Callee.(*ir.FuncRef)
		if ref != nil && ref.TypeArgs != nil && library.Container(ref.Object.Pkg().Path()) {
			inspected = false
			for _, t := range comparedBy(ref) {
				f.expose(t, true)
			}
		}
		if looksInside(s) && (len(at.Library()) > 0 || f.Points.Own(at).Opaque.Stmt != nil || ref != nil && f.Func(ref) == nil) {
			seen = s.Args
		}
	}
	for _, v := range seen {
		f.expose(v.Type(), inspected)
	}
}

// looksInside is false for sorting, which moves rows, and for the runtime, which fills them.
func looksInside(s *ir.Stmt) bool {
	ref, ok := s.Callee.(*ir.FuncRef)
	return !ok || !library.Permutes(ref.Object) && !library.InRuntime(ref.Object)
}

func (f *Facts) noteCopies(at pointsto.Site) {
	s := at.Stmt
	var copied []types.Type
	if s.Op == ir.Load || s.Op == ir.Lookup || s.Op == ir.Range || s.Op == ir.Assert {
		for _, v := range s.Dst {
			copied = append(copied, v.Typ)
		}
	}
	for i, arg := range s.Args {
		// A variable that is returned, just once, is not needed again.
		if v, ok := arg.(*ir.Var); ok && v.Object != nil && (s.Op != ir.Return || slices.Index(s.Args, arg) != i) {
			copied = append(copied, v.Typ)
		}
		if (s.IsBuiltin("append", "copy") || s.Op == ir.Convert && !ir.IsReference(s.Dst[0].Typ)) && ir.IsSlice(arg.Type()) {
			copied = append(copied, ir.ElemOf(arg.Type()))
		}
	}
	for _, t := range copied {
		ir.Holds(t, func(part types.Type) bool {
			if _, ok := part.Underlying().(*types.Struct); ok {
				u := f.UsageOf(part)
				u.Copies = append(u.Copies, at)
			}
			return false
		})
	}
}

func (f *Facts) notePointers(at pointsto.Site) {
	s := at.Stmt
	var compared ir.Value
	if s.Op == ir.Binary && !ir.IsZero(s.Args[0]) && !ir.IsZero(s.Args[1]) || s.Op == ir.Lookup || s.Op == ir.Update {
		compared = s.Args[1]
		ir.Holds(compared.Type(), func(part types.Type) bool {
			if ir.IsReference(part) {
				f.UsageOf(part).Compared = true
			}
			return false
		})
	}
	if _, file := f.Script.FileOf(s.Pos); file != nil && file.Added {
		return
	}
	isCell := func(v ir.Value) bool { register, ok := v.(*ir.Var); return ok && register.Cell }
	var changed []ir.Value
	switch {
	case s.Op == ir.Store && s.Place.Kind == ir.Deref && !isCell(s.Place.Root):
		changed = append(changed, s.Place.Root)
	case s.Op == ir.Addr:
		changed = append(changed, s.Dst[0])
	}
	for _, arg := range s.Args {
		if isCell(arg) || arg != nil && (s.Op == ir.Convert || s.Op == ir.Call && at.Callees() == nil) {
			changed = append(changed, arg)
		}
	}
	for _, v := range changed {
		f.UsageOf(v.Type()).Changed = true
	}
	if f.givesForeign(at) {
		for _, v := range s.Dst {
			ir.Holds(v.Typ, func(part types.Type) bool {
				if ir.IsPointer(part) {
					f.UsageOf(part).Changed = true
				}
				return false
			})
		}
	}
}

// givesForeign reports whether a statement's results come from code that is not followed, which may write through them later,
// as package flag does.
func (f *Facts) givesForeign(at pointsto.Site) bool {
	foreign := func(o types.Object) bool { return o != nil && f.Package(o.Pkg()) == nil }
	switch s := at.Stmt; s.Op {
	case ir.Call:
		ref, _ := s.Callee.(*ir.FuncRef)
		return at.Callees() == nil && (ref == nil || !library.InRuntime(ref.Object) && !library.Container(ref.Object.Pkg().Path()))
	case ir.Load:
		root, _ := s.Place.Root.(*ir.Var)
		return root != nil && root.Global && foreign(root.Object) ||
			slices.ContainsFunc(s.Place.Path, func(step ir.Step) bool { return step.Field != nil && foreign(step.Field) })
	}
	return at.Stmt.Op == ir.Assert
}
