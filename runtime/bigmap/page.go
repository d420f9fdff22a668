package bigmap

import (
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
)

// A page holds records one after another. The script's strings point into it, so it is never reused, and the only bytes
// that change are plain values and marks of death.
type page struct {
	data    []byte // nil once it has spilled, or has been given up
	records int32
	longest int32 // of its records, or as much as a page has room for
	wasted  int   // bytes in dead records
	spilled *spilledPage
}

// A spilledPage is a page in scratch space, where it never changes. One record can be read alone.
type spilledPage struct {
	extent scratch.Extent
	sums   []uint32 // of each sector
	deaths []uint64 // a bit for each offset at which a record has died since; nil if none has

	reads    atomic.Int32
	recalled atomic.Pointer[[]byte] // the whole page, if it has been read too often
}

const (
	// sector is the number of bytes under one checksum.
	sector = 512
	// readsOfRecord is how often a page's records may be read from scratch space, on average, before it is brought back for good.
	// A script that goes on looking keys up must hold them; a join reads each a few times.
	readsOfRecord = 4
	// A read counts for more in the script's own code, where it takes several times as long as the script's look-up, on one core.
	probeWeight, scriptWeight = 1, 16
)

func (g *page) size() int {
	if g.spilled != nil {
		return int(g.spilled.extent.Size)
	}
	return len(g.data)
}

func (g *page) spill() {
	s := &spilledPage{extent: scratch.Write(g.data), sums: make([]uint32, 0, (len(g.data)+sector-1)/sector)}
	for part := range slices.Chunk(g.data, sector) {
		s.sums = append(s.sums, scratch.Checksum(part))
	}
	g.data, g.spilled = nil, s
}

// read returns the sectors from first up to end, in room if they fit.
func (s *spilledPage) read(first, end int, room []byte) []byte {
	e := s.extent
	e.Offset, e.Size = e.Offset+int64(first*sector), min(e.Size, int64(end*sector))-int64(first*sector)
	return e.Read(room, func(data []byte) bool {
		for i := range end - first {
			if scratch.Checksum(data[i*sector:min((i+1)*sector, len(data))]) != s.sums[first+i] {
				return false
			}
		}
		return true
	})
}

// hasDied reports whether the record at offset has died since the page was spilled.
func (s *spilledPage) hasDied(offset int) bool {
	return s.deaths != nil && s.deaths[offset/64]>>(offset%64)&1 != 0
}

func (s *spilledPage) bury(offset int) {
	if s.deaths == nil {
		s.deaths = make([]uint64, min(s.extent.Size, 1<<offsetBits)/64+1)
	}
	s.deaths[offset/64] |= 1 << (offset % 64)
}

// recalls books reads of a spilled page, and returns its bytes if it has been read too often.
func (p *part) recalls(g *page, weight int) *[]byte {
	s := g.spilled
	if data := s.recalled.Load(); data != nil {
		return data
	}
	if over := s.reads.Add(int32(weight)) - readsOfRecord*g.records; over <= 0 || over > int32(weight) {
		return nil
	}
	data := s.read(0, len(s.sums), nil)
	s.recalled.Store(&data)
	p.hold(cap(data))
	return &data
}

// fetch returns a copy of the record at offset in a spilled page, and perhaps of some that follow it.
func (p *part) fetch(g *page, offset, weight int) []byte {
	if data := p.recalls(g, weight); data != nil {
		return (*data)[offset:]
	}
	s := g.spilled
	first, end := offset/sector, len(s.sums)
	if g.records > 1 {
		end = min(end, (offset+int(g.longest)+sector-1)/sector)
	}
	var room [2 * sector]byte
	data := s.read(first, end, room[:])[offset-first*sector:]
	return slices.Clone(data[:p.recordSize(data)])
}
