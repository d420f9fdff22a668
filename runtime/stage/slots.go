package stage

import "math/bits"

// Slots holds the state of one partition's keys during a commit.
type Slots[K comparable, S any] struct {
	// index is open-addressed. A cell is 0, or a key's hash above its position
	// in slots plus one, so a miss or a rehash never touches the keys.
	index []uint64
	slots []keySlot[K, S]
	clone func(K) K
	_     padding
}

type keySlot[K comparable, S any] struct {
	key   K
	state S
}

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
			if found := &s.slots[uint32(cell)-1]; found.key == key {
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
	}
	return s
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
	s.index = s.index[:indexSize(len(s.slots))]
	clear(s.index)
	clear(s.slots)
	s.slots = s.slots[:0]
}
