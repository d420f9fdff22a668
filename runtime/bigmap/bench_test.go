package bigmap

import (
	"fmt"
	"strconv"
	"testing"
)

// BenchmarkGet compares the language's own look-up with the runtime's, before and after the map is adopted.
func BenchmarkGet(b *testing.B) {
	for _, size := range []int{100, 1 << 19} {
		m, keys := map[string]int{}, make([]string, size)
		for i := range keys {
			keys[i] = "key" + strconv.Itoa(i)
			m[keys[i]] = i
		}
		b.Run(fmt.Sprint(size, "/plain"), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				_ = m[keys[i*7919%size]]
			}
		})
		get := func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				Of(m).Get(keys[i*7919%size])
			}
		}
		b.Run(fmt.Sprint(size, "/ordinary"), get)
		var f Filler[string, int]
		f.Init(m, hashOf[string])
		f.Adopt(4)
		b.Run(fmt.Sprint(size, "/adopted"), get)
	}
}
