package consteval

import (
	"go/types"
	"slices"
	"sort"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An object is a variable, the array of a slice, or a map. It keeps every value that it has had.
type object struct {
	typ      types.Type
	history  []version
	abstract []*pointsto.Object // one of these stands for it
	// kin holds the arrays that may be one and the same, since Go does not say how much room append leaves.
	kin *[]*object
}

type version struct {
	time  int
	value value
}

// A past is memory as it was on entry to a loop, less what the loop writes.
type past struct {
	time   int
	writes []pointsto.Access
}

// allocate makes an object, to which the register v of frame f is about to point.
func (m *machine) allocate(f *pointsto.Frame, v *ir.Var, t types.Type, content value) *object {
	o := &object{typ: t}
	for _, l := range f.PointsTo(v) {
		if m.objects[l.Object] == nil {
			m.abstract = append(m.abstract, l.Object)
		}
		o.abstract, m.objects[l.Object] = append(o.abstract, l.Object), append(m.objects[l.Object], o)
	}
	m.write(o, content)
	return o
}

// array makes a slice of all the elements, for the register v.
func (m *machine) array(f *pointsto.Frame, v *ir.Var, elements aggregate) slice {
	return slice{m.allocate(f, v, types.NewArray(ir.ElemOf(v.Typ), int64(len(elements))), elements), 0, len(elements)}
}

func (a *activation) declareGlobals() {
	for _, pkg := range a.Script.Packages {
		for _, name := range pkg.Types.Scope().Names() {
			if v, ok := pkg.Types.Scope().Lookup(name).(*types.Var); ok {
				content := zero(v.Type())
				if ir.IsString(v.Type()) || types.Identical(v.Type(), types.NewSlice(types.Typ[types.Byte])) {
					content = nil // It may be embedded, or set by the linker.
				}
				a.globals[a.Global(v)] = a.allocate(a.frame, a.Global(v), v.Type(), content)
			}
		}
	}
}

func (m *machine) write(o *object, v value) {
	switch v := v.(type) {
	case aggregate:
		m.steps += len(v)
	case entries:
		m.steps += len(v)
	}
	m.clock++
	o.history = append(o.history, version{m.clock, v})
}

func (o *object) latest() value { return o.history[len(o.history)-1].value }

// read returns what o holds. Beside goroutines, nothing is known of memory.
func (a *activation) read(o *object) value {
	if a.Spawns() {
		return nil
	} else if a.past == nil {
		return o.latest()
	}
	v := o.history[sort.Search(len(o.history), func(i int) bool { return o.history[i].time > a.past.time })-1].value
	for _, w := range a.past.writes {
		for _, abstract := range o.abstract {
			if a.hits(w, abstract) {
				v = spoil(o, v, abstract, w)
			}
		}
	}
	return v
}

// store changes a part of an object, and so perhaps the same part of its kin.
func (m *machine) store(p pointer, v value) {
	m.write(p.object, with(p.latest(), p.path, v))
	m.doubt(p)
}

func (m *machine) doubt(p pointer) {
	if p.kin == nil {
		return
	}
	for _, o := range *p.kin {
		if elements, _ := o.latest().(aggregate); o != p.object && p.path[0] < len(elements) {
			m.write(o, with(elements, p.path, nil))
		}
	}
	m.steps += len(*p.kin)
}

func (m *machine) hits(w pointsto.Access, abstract *pointsto.Object) bool {
	return m.Points.Overlaps([]pointsto.Access{w}, []pointsto.Access{{Loc: abstract.Whole()}})
}

// spoil returns what is left of v, the content of o, after w. Fields are told apart by their types.
func spoil(o *object, v value, abstract *pointsto.Object, w pointsto.Access) value {
	if w.Loc.Object != abstract || w.Loc == abstract.Whole() || abstract.Kind != pointsto.Storage {
		return nil
	}
	return without(v, o.typ, w.Loc.Type)
}

// forgetMemory makes unknown all that the writes may touch.
func (m *machine) forgetMemory(writes []pointsto.Access) {
	for _, w := range writes {
		candidates := []*pointsto.Object{w.Loc.Object}
		if w.Loc.Object.IsOpaque() {
			candidates = m.abstract // The memory of opaque code overlaps other objects.
		}
		m.steps += len(candidates)
		for _, abstract := range candidates {
			if m.objects[abstract] == nil || !m.hits(w, abstract) {
				continue
			}
			m.steps += len(m.objects[abstract])
			for _, o := range m.objects[abstract] {
				if o.latest() != nil {
					m.write(o, spoil(o, o.latest(), abstract, w))
				}
			}
		}
	}
}

// A footprint is what a statement, with those nested in it, may write.
type footprint struct {
	registers []*ir.Var
	writes    []pointsto.Access
}

func (a *activation) footprint(s *ir.Stmt) *footprint {
	if a.footprints[a.site(s)] == nil {
		var registers []*ir.Var
		var all pointsto.Effects
		for t := range ir.All([]*ir.Stmt{s}) {
			registers = append(registers, t.Defs()...)
			all.Add(&pointsto.Effects{Writes: a.Points.Effects(a.site(t)).Writes})
		}
		a.footprints[a.site(s)] = &footprint{slices.Clip(registers), all.Writes}
	}
	return a.footprints[a.site(s)]
}

// forget makes unknown all that the statements may write.
func (a *activation) forget(list ...*ir.Stmt) {
	for _, s := range list {
		for _, v := range a.footprint(s).registers {
			delete(a.registers, v)
		}
		a.forgetMemory(a.footprint(s).writes)
	}
}
