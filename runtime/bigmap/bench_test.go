package bigmap

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/stage"
)

// BenchmarkGet compares the language's own look-up with the runtime's, before and after the map is adopted.
func BenchmarkGet(b *testing.B) {
	for _, size := range []int{1 << 7, 1 << 19, 1 << 21} {
		benchmarkGet(b, size, func(i int) string { return "key" + strconv.Itoa(i) }, func(key string) uint64 { return stage.HashString(0, key) })
		benchmarkGet(b, size, func(i int) int { return 3 * i }, func(key int) uint64 { return stage.HashInt(0, uint64(key)) })
	}
}

var found int

func benchmarkGet[K comparable](b *testing.B, size int, key func(int) K, hash func(K) uint64) {
	// As when they are read from a file, the keys that are looked for are copies, and do not come in the order of the entries.
	m, keys := map[K]int{}, make([]K, size)
	for i := range keys {
		m[key(i)] = i
	}
	for i := range keys {
		keys[i] = key(i * 7919 & (size - 1))
	}
	name := fmt.Sprintf("%T/%d/", keys[0], size)
	b.Run(name+"plain", func(b *testing.B) {
		for i := range b.N {
			found += m[keys[i&(size-1)]]
		}
	})
	get := func(b *testing.B) {
		for i := range b.N {
			found += Of(m).Get(keys[i&(size-1)])
		}
	}
	b.Run(name+"ordinary", get)
	var f Filler[K, int]
	f.Init(m, hash)
	f.Adopt(4)
	b.Run(name+"adopted", get)
}
