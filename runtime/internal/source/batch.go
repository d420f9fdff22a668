package source

// A Batch receives what prepare makes of one chunk. Generated code uses its
// methods; the runtime uses the functions of this package.
type Batch struct {
	polls int // calls of Poll left before the owner is asked
	owner Owner
	parts []Part
	space []byte // the current block of kept text
	kept  int    // bytes kept since the batch was opened
}

// An Owner is the stage or task that a batch belongs to.
type Owner interface {
	// Decline declines the current row.
	Decline()
	// Check panics if the current row should be abandoned.
	Check()
}

const (
	pollInterval = 128
	leastSpace   = 256 // what Buffer offers at least, so that most texts fit
)

// Open readies b for a chunk, and ends the life of all text that it kept.
func Open(b *Batch, owner Owner, parts []Part) {
	if b.kept > cap(b.space) {
		b.space = make([]byte, 0, b.kept+b.kept/4+leastSpace)
	}
	*b = Batch{polls: pollInterval, owner: owner, parts: parts, space: b.space[:0]}
}

// PartOf returns the part of b that belongs to the piece attached at slot.
func PartOf(b *Batch, slot int) Part { return b.parts[slot] }

// Kept returns the number of bytes of text that b holds.
func Kept(b *Batch) int { return b.kept }

// Decline leaves the current row to the script's own loop. Whatever the row
// added to any piece is ignored.
func (b *Batch) Decline() { b.owner.Decline() }

// Poll is called in loops that may never end. It may panic to abandon the row.
func (b *Batch) Poll() {
	b.polls--
	if b.polls < 0 {
		b.check()
	}
}

//go:noinline
func (b *Batch) check() {
	b.polls = pollInterval
	b.owner.Check()
}

// Buffer returns empty space to append to. The next call returns the same
// space unless Keep has claimed it.
func (b *Batch) Buffer() []byte {
	if cap(b.space)-len(b.space) < leastSpace {
		b.grow(leastSpace)
	}
	return b.space[len(b.space):]
}

// Keep returns text, held by the batch until its rows are committed. Text that
// was appended to the latest Buffer, and fitted, is not copied.
func (b *Batch) Keep(text []byte) []byte {
	if cap(b.space)-len(b.space) < len(text) {
		b.grow(len(text))
	}
	start, end := len(b.space), len(b.space)+len(text)
	b.space = b.space[:end]
	b.kept += len(text)
	if len(text) > 0 && &text[0] != &b.space[start] {
		copy(b.space[start:], text)
	}
	return b.space[start:end:end]
}

// grow starts a new block. Earlier text stays where it is.
func (b *Batch) grow(need int) {
	b.space = make([]byte, 0, max(2*cap(b.space), 2*need, 4096))
}
