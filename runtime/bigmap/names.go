package bigmap

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A name ties a Go map that has been adopted to its table. It knows the map only by address, so that the map can become
// garbage. A finalizer then removes the name, and so does that before another map can have the address.
type name struct {
	address uintptr
	next    atomic.Pointer[name]
	table   any  // a *table[K, V], or nil if the entries are back in the map
	whole   bool // a use has needed the real map
}

// A bucket holds the names whose addresses have one hash.
type bucket struct {
	first  atomic.Pointer[name]
	ranges atomic.Int64 // that are under way over ordinary maps with such addresses; adoption would hide entries from them
}

var (
	buckets [256]bucket
	naming  sync.Mutex // held to change a bucket's list
)

func bucketOf(address uintptr) *bucket { return &buckets[uint64(address)*0x9e3779b97f4a7c15>>56] }

// pointer returns what a map value is: the address of the language's own header for it.
func (m Map[K, V]) pointer() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&m)) }

func (m Map[K, V]) address() uintptr { return uintptr(m.pointer()) }

// table returns m's table, or nil if m is an ordinary map. Only an empty one need be looked for.
func (m Map[K, V]) table() *table[K, V] {
	if len(m) > 0 {
		return nil
	}
	return m.find()
}

func (m Map[K, V]) find() (t *table[K, V]) {
	if n := nameOf(m.address()); n != nil && n.table != nil {
		t = n.table.(*table[K, V])
	}
	runtime.KeepAlive(m)
	return t
}

func nameOf(address uintptr) *name {
	n := bucketOf(address).first.Load()
	for n != nil && n.address != address {
		n = n.next.Load()
	}
	return n
}

// pin keeps a map from being adopted until one is taken from the result.
func pin(address uintptr) *atomic.Int64 {
	ranges := &bucketOf(address).ranges
	ranges.Add(1)
	return ranges
}

// register returns the name of the map whose header is given, making one if need be.
func register(header unsafe.Pointer) *name {
	naming.Lock()
	defer naming.Unlock()
	n := nameOf(uintptr(header))
	if n == nil {
		n = &name{address: uintptr(header)}
		first := &bucketOf(n.address).first
		n.next.Store(first.Load())
		first.Store(n)
		runtime.SetFinalizer((*byte)(header), func(*byte) { n.forget() })
	}
	return n
}

func (n *name) forget() {
	naming.Lock()
	defer naming.Unlock()
	link := &bucketOf(n.address).first
	for link.Load() != n {
		link = &link.Load().next
	}
	link.Store(n.next.Load())
}
