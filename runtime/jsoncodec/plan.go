package jsoncodec

import (
	"encoding/json"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// A kind says how the values of a type are read and written.
type kind uint8

const (
	foreign kind = iota // only the library can
	boolean
	signed
	unsigned
	float
	text
	literal // json.Number
	instant // time.Time
	raw     // json.RawMessage, which is only decoded
	binary  // []byte, which is only encoded
	quoted  // a number in a string, by the tag's option
	ownJSON // by the type's own method
	ownText
	structure
	array
	// The kinds from here on refer to other memory.
	slice
	table
	pointer
	dynamic  // any
	embedded // a field of a struct that is embedded by a pointer
)

// A node is the plan for one type. It never changes once its plan is published.
type node struct {
	kind kind
	size uintptr
	typ  reflect.Type
	elem *node
	key  *node // of a table

	offset uintptr // of an embedded field, from where the pointer leads
	*object
}

// A purpose is all that a plan depends on besides its type.
type purpose struct {
	mode   Mode   // of V2, Methods and encodes
	unused string // see Options
}

// A plan is the root of the nodes for one type and purpose.
type plan struct {
	*node
	identity
	misses atomic.Uint32 // odd values since the last ordinary one
}

type identity struct {
	of unsafe.Pointer // the type's descriptor
	purpose
}

var (
	plans  sync.Map                  // from identity to *plan
	recent [256]atomic.Pointer[plan] // spares nearly every call that search
)

func planFor(t reflect.Type, p purpose) *plan {
	of := (*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1]
	slot := &recent[(uint64(uintptr(of))+uint64(len(p.unused))<<2+uint64(p.mode))*spread>>56]
	found := slot.Load()
	if found == nil || found.of != of || found.mode != p.mode || found.unused != p.unused {
		found = findPlan(t, identity{of, p})
		slot.Store(found)
	}
	return found
}

func findPlan(t reflect.Type, id identity) *plan {
	found, ok := plans.Load(id)
	if !ok {
		b := planner{encodes: id.mode&encodes != 0, v2: id.mode&V2 != 0, methods: id.mode&Methods != 0, unused: id.unused, nodes: map[reflect.Type]*node{}}
		found, _ = plans.LoadOrStore(id, &plan{node: b.node(t), identity: id})
	}
	return found.(*plan)
}

// spread is an odd number whose multiples scatter their top bits well.
const spread = 0x9e3779b97f4a7c15

// After patience odd values in a row, only one value in so many is tried, so that odd data costs little more than it did.
const patience = 16

// worthTrying reports whether the next value should be tried. If so, the caller must tell [plan.note] the outcome.
func (p *plan) worthTrying() bool {
	return p.kind != foreign && (p.misses.Load() < patience || p.misses.Add(1)%patience == 0)
}

// note returns ordinary. It writes nothing while all goes well, since every core shares the plan.
func (p *plan) note(ordinary bool) bool {
	if misses := p.misses.Load(); ordinary && misses != 0 {
		p.misses.Store(0)
	} else if !ordinary && misses < patience {
		p.misses.Add(1)
	}
	return ordinary
}

// A planner makes the nodes of one plan.
type planner struct {
	encodes, v2, methods bool
	unused               string
	nodes                map[reflect.Type]*node // so that recursive types end
}

func (b *planner) node(t reflect.Type) *node {
	if n := b.nodes[t]; n != nil {
		return n
	}
	n := &node{kind: b.kindOf(t), size: t.Size(), typ: t}
	b.nodes[t] = n
	switch n.kind {
	case structure:
		if n.object = b.object(t); n.object == nil {
			n.kind = foreign
		}
	case table:
		if n.key = b.node(t.Key()); n.key.kind != text && n.key.kind != signed && n.key.kind != unsigned {
			n.kind = foreign
		}
		fallthrough
	case array, slice, pointer:
		n.elem = b.node(t.Elem())
	}
	return n
}

func (b *planner) kindOf(t reflect.Type) kind {
	switch {
	case !imitate.Allowed:
		return foreign
	case t == reflect.TypeFor[time.Time]():
		return instant
	case t == reflect.TypeFor[json.RawMessage]() && !b.encodes && !b.v2:
		return raw
	case t == reflect.TypeFor[json.Number]() && !b.v2:
		return literal
	case b.v2 && (t == reflect.TypeFor[time.Duration]() || t == reflect.TypeFor[json.RawMessage]()):
		return foreign
	}
	if k, has := b.methodsOf(t); has {
		return k
	}
	switch t.Kind() {
	case reflect.Bool:
		return boolean
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return signed
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return unsigned
	case reflect.Float32, reflect.Float64:
		return float
	case reflect.String:
		return text
	case reflect.Struct:
		return structure
	case reflect.Map:
		return table
	case reflect.Array:
		if !b.v2 || t.Elem().Kind() != reflect.Uint8 {
			return array
		}
	case reflect.Slice:
		if t.Elem().Kind() != reflect.Uint8 {
			return slice
		} else if b.encodes && t.Elem() == reflect.TypeFor[byte]() {
			return binary
		}
	case reflect.Pointer:
		if t.Name() == "" {
			return pointer
		}
	case reflect.Interface:
		if t == reflect.TypeFor[any]() {
			return dynamic
		}
	}
	return foreign
}

// at returns the value of the node's type that p points to, which must not outlive the caller's own use of p.
func (n *node) at(p unsafe.Pointer) reflect.Value { return reflect.NewAt(n.typ, hidden(p)).Elem() }

// hidden returns p in such a way that the compiler does not move what it points to onto the heap.
// The result must be stored nowhere but in local variables.
//
//go:nocheckptr
func hidden(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// A header is a slice of any type.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

func one(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
