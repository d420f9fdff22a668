package stage

import (
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A Table is a map that can stay in a keyed piece's partitions once it is large; see package bigmap.
// Only Warm and Postpones are called while lanes run.
type Table interface {
	// Size returns the number of entries that Adopt would move, and whether the map is in partitions already.
	Size() (entries int, adopted bool)
	// Adopt moves the entries to a partition for each lane, unless they are there, and reports whether they now are.
	Adopt(lanes int) bool
	// Warm loads what a lane will need for some hashes.
	Warm(lane int, hashes []uint32)
	// Postpones reports whether rows wait in logs, or soon may, once the map has been adopted. Each row that the script's own
	// loop then ran would bring a whole log back into memory, for good.
	Postpones() bool
	// Swells reports whether the values may fill the budget however few the keys are, and could then wait in logs.
	Swells() bool

	Emigrant
}

// Outgrow lets the piece do without slots once it has many keys. From then on commit is called in place of the one given
// to Init, and works on the lane's partition of each table.
func (k *Keyed[K, R, S]) Outgrow(commit func(rows []Entry[K, R], lane int), tables ...Table) {
	k.commitLarge, k.tables = commit, tables
}

// A grower is a committer that may change the way in which it commits.
type grower interface {
	// outgrown is told of so many more rows, and reports whether grow should be called first, once no lane is running.
	outgrown(rows int) bool
	grow()
}

// A growth is what a keyed piece knows of its tables. The script may change them, so it lasts only until the next flush.
type growth struct {
	large   bool // lanes commit straight to the tables
	refused bool
	sized   bool
	entries int  // the most that any table would have to move
	adopted bool // some table has been
	swells  bool // some table does
}

// manyKeys returns the number from which a map is large. Slots are a little quicker than tables, but each must be stored in the end.
func manyKeys() int {
	s := settings.Get()
	if s.Chunk != 0 { // Tests want tables for small inputs too.
		return int(min(int64(s.Chunk)/32, s.Memory>>10))
	}
	return int(min(1<<18, s.Memory>>11))
}

func (c *keyedCommitter[K, R, S]) outgrown(rows int) bool {
	g := &c.growth
	if c.rows += rows; g.large || g.refused || c.piece.tables == nil {
		return false
	}
	if !g.sized {
		for _, t := range c.piece.tables {
			entries, adopted := t.Size()
			g.entries, g.adopted, g.swells, g.sized = max(g.entries, entries), g.adopted || adopted, g.swells || t.Swells(), true
		}
	}
	keys, many := g.entries+int(c.found.Load()), manyKeys()
	// Keys that come again and again, as words do, gain more by their slots than it costs to store those.
	if s := settings.Get(); s.Chunk == 0 && c.rows > 6*keys {
		many = int(min(4*int64(many), s.Memory>>10))
	}
	if room := settings.Get().Memory / 8; g.swells && heap.Live() > room+heap.Lookahead(0) {
		many = 0
	}
	// Entries are moved by one core, so a loop must have had rows enough to repay that.
	return g.adopted || keys >= many && c.rows >= g.entries/4
}

func (c *keyedCommitter[K, R, S]) grow() {
	if c.rejoins() {
		return
	}
	large := c.adopt()
	if large {
		c.Flush()
		large = c.adopt() // Storing the slots is use by the script, after which a table may hand its entries back.
	}
	c.growth.large, c.growth.refused = large, !large
}

func (c *keyedCommitter[K, R, S]) adopt() bool {
	return !slices.ContainsFunc(c.piece.tables, func(t Table) bool { return !t.Adopt(len(c.slots)) })
}

func (c *keyedCommitter[K, R, S]) applyLarge(lane int, rows []Entry[K, R]) {
	hashes := make([]uint32, min(len(rows), warmRun))
	for len(rows) > 0 {
		n := min(len(rows), len(hashes))
		for i := range n {
			hashes[i] = rows[i].Hash
		}
		for _, t := range c.piece.tables {
			t.Warm(lane, hashes[:n])
		}
		c.piece.commitLarge(rows[:n], lane)
		rows = rows[n:]
	}
}
