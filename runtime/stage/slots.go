package stage

import (
	"math/bits"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// Slots holds the state of one partition's keys during a commit.
type Slots[K comparable, S any] struct {
	// index is open-addressed. A cell is 0, or a key's hash above its position
	// in slots plus one, so a miss or a rehash never touches the keys.
	index  []uint64
	slots  []keySlot[K, S]
	clone  func(K) K
	lane   int
	text   bool   // K is string
	warmth uint64 // what warm loaded, so that the loads are not optimised away
	_      padding
}

type keySlot[K comparable, S any] struct {
	key   K
	state S
}

// Lane returns the number of the partition.
func (s *Slots[K, S]) Lane() int { return s.lane }

// Find returns the slot of an entry's key, valid until the next Find. A fresh
// slot is zero, and the caller loads it from the script's state.
func (s *Slots[K, S]) Find(hash uint32, key K) (slot *S, fresh bool) {
	mask := uint32(len(s.index) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		cell := s.index[i]
		if cell == 0 {
			return s.insert(i, hash, key), true
		}
		if uint32(cell>>32) == hash {
			found := &s.slots[uint32(cell)-1]
			if unsafe.Sizeof(key) == unsafe.Sizeof("") && s.text {
				// The general comparison branches on the length.
				a, b := *(*string)(unsafe.Pointer(&key)), *(*string)(unsafe.Pointer(&found.key))
				if len(a) == len(b) && short(a) && word.Within(b, 16) {
					mask := &prefixMasks[len(a)]
					if (word.At(a, 0)^word.At(b, 0))&mask[0]|(word.At(a, 8)^word.At(b, 8))&mask[1] == 0 {
						return &found.state, false
					}
					continue
				}
			}
			if found.key == key {
				return &found.state, false
			}
		}
	}
}

func (s *Slots[K, S]) insert(at, hash uint32, key K) *S {
	if s.clone != nil {
		key = s.clone(key)
	}
	n := len(s.slots)
	if n == cap(s.slots) {
		// Append would grow a large table by a quarter, and copy it far more.
		s.slots = append(make([]keySlot[K, S], 0, max(2*n, 8)), s.slots...)
	}
	s.slots = append(s.slots, keySlot[K, S]{key: key})
	s.index[at] = uint64(hash)<<32 | uint64(n+1)
	if size := indexSize(n + 1); size > len(s.index) {
		s.rehash(size)
	}
	return &s.slots[n].state
}

// indexSize keeps a small index sparse, since each collision is a mispredicted
// branch, and a large one at most half full, since there cache misses rule.
func indexSize(keys int) int {
	return 1 << bits.Len(uint(max(2*keys, min(8*keys, 1<<14-1), 31)))
}

func (s *Slots[K, S]) rehash(size int) {
	index, mask := make([]uint64, size), uint32(size-1)
	for _, cell := range s.index {
		if cell == 0 {
			continue
		}
		i := uint32(cell>>32) & mask
		for index[i] != 0 {
			i = (i + 1) & mask
		}
		index[i] = cell
	}
	s.index = index
}

func (s *Slots[K, S]) ready() *Slots[K, S] {
	if s.index == nil {
		s.rehash(indexSize(0))
		_, s.text = any((*K)(nil)).(*string)
	}
	return s
}

// warmRun is how many entries are warmed at a time.
const warmRun = 128

// cold reports whether the table has outgrown a core's nearest caches.
func (s *Slots[K, S]) cold() bool { return len(s.slots) > 4096 }

// warm loads what Find will need for some hashes. These loads do not wait for
// one another, as those of successive Finds do at each mispredicted branch.
func (s *Slots[K, S]) warm(hashes []uint32) {
	mask, sum := uint32(len(s.index)-1), uint64(0)
	for i, hash := range hashes {
		hashes[i] = max(uint32(s.index[hash&mask]), 1) - 1
	}
	if unsafe.Sizeof(s.slots[0]) == 0 {
		return
	}
	for _, at := range hashes {
		sum += uint64(*(*byte)(unsafe.Pointer(&s.slots[at])))
	}
	if s.text {
		for _, at := range hashes {
			if key := *(*string)(unsafe.Pointer(&s.slots[at].key)); key != "" {
				sum += uint64(key[0])
			}
		}
	}
	s.warmth = sum
}

// flush stores and forgets every slot, in time that follows their number and
// not the most there ever were.
func (s *Slots[K, S]) flush(store func(K, *S)) {
	if len(s.slots) == 0 {
		return
	}
	for i := range s.slots {
		store(s.slots[i].key, &s.slots[i].state)
	}
	if len(s.slots) > 1<<14 {
		s.index, s.slots = nil, nil // the script may need the memory
		return
	}
	s.index = s.index[:min(len(s.index), 4*indexSize(len(s.slots)))]
	clear(s.index)
	clear(s.slots)
	s.slots = s.slots[:0]
}
