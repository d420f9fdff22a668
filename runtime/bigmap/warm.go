package bigmap

import (
	"encoding/binary"
	"unsafe"
)

// warmRun is how many searches are warmed for at a time.
const warmRun = 64

// A search is a look-up that is about to be made.
type search[K comparable, V any] struct {
	in     *Cursor[K, V]
	tag    uint32
	record []byte
}

// warm loads what some searches will need, a step at a time: cells, records, boxes, and what those point to. The loads of one
// step do not wait for one another, as those of successive searches do at each mispredicted branch. The result must be stored,
// so that they are not optimised away.
func (t *table[K, V]) warm(wanted []search[K, V]) (sum uint64) {
	for i := range wanted {
		x := wanted[i].in.part.index
		sum += uint64(x[x.home(wanted[i].tag)])
	}
	for i := range wanted {
		s := &wanted[i]
		s.record = s.in.part.likely(s.tag)
	}
	for i := range wanted {
		if record := wanted[i].record; record != nil {
			sum += uint64(record[0] + record[min(len(record), 64)-1])
		}
	}
	if !t.value.pointers {
		return sum
	}
	var boxes [warmRun]unsafe.Pointer
	n := 0
	for i := range wanted {
		if s := &wanted[i]; s.record != nil && len(s.record) < fullPage && s.record[0]&boxed != 0 {
			_, value := split(s.record)
			boxes[n] = unsafe.Pointer(&s.in.boxes[binary.LittleEndian.Uint32(value)])
			sum += uint64(*(*byte)(boxes[n]))
			n++
		}
	}
	if t.value.pointer {
		for _, box := range boxes[:n] {
			if target := *(**byte)(box); target != nil {
				sum += peek(target)
			}
		}
	}
	return sum
}

// peek loads a byte that something else may be writing. That does no harm, since its value is never used.
//
//go:norace
func peek(p *byte) uint64 { return uint64(*p) }
