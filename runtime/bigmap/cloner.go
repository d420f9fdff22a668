package bigmap

import "strings"

// A Cloner copies strings out of the input, for one run of prepare. Once the map is large it copies them again, so they are
// soon garbage, and can share allocations without one keeping the others alive.
type Cloner struct {
	shares bool
	block  []byte
}

const clonerBlock = 4 << 10

// Cloner returns a cloner for the strings in the map's values. It may be called while the script runs.
// On the other ranks of a cluster, prepare has no map, and its strings are only sent on.
func (f *Filler[K, V]) Cloner() Cloner { return Cloner{shares: f.adopted.Load() || f.hash == nil} }

// Clone is [strings.Clone].
func (c *Cloner) Clone(s string) string {
	if !c.shares || len(s) > longString {
		return strings.Clone(s)
	}
	if cap(c.block)-len(c.block) < len(s) {
		c.block = make([]byte, 0, clonerBlock)
	}
	c.block = append(c.block, s...)
	return view(c.block[len(c.block)-len(s):])
}
