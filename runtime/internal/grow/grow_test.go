package grow

import "testing"

func followsAppend[T any](t *testing.T, most int) {
	held := map[bool][]T{}
	for n := 1; n <= most; n++ {
		before := cap(held[true])
		held[true] = append(held[true], *new(T))
		if after := cap(held[true]); after != before && (Stepwise[T](0, n) != after || Stepwise[T](before, n) != after) {
			t.Fatalf("%T: %d elements: capacity %d, want %d", held[true], n, Stepwise[T](0, n), after)
		}
	}
}

func TestStepwise(t *testing.T) {
	followsAppend[byte](t, 1_000_000)
	followsAppend[[]string](t, 200_000)
	followsAppend[[5]float64](t, 200_000)
}

func TestSlabPartsAreDisjoint(t *testing.T) {
	slab := Slab[int]{Bytes: 16 << 20}
	var parts [][]int
	for i, n := range []int{1, 500_000, 500_000, 3_000_000, 500_000, 500_000, 500_000, 7} {
		part := slab.Take(n)
		if len(part) != n || cap(part) != n || part[0] != 0 || part[n-1] != 0 {
			t.Fatalf("part %d is not %d new elements", i, n)
		}
		part[0], part[n-1] = i+1, i+1
		parts = append(parts, part)
	}
	for i, part := range parts {
		if part[0] != i+1 || part[len(part)-1] != i+1 {
			t.Errorf("part %d was overwritten", i)
		}
	}
}
