package source

import (
	"math"
	"math/bits"

	"github.com/makeparallel/makeparallel/runtime/internal/poison"
)

// A Batch receives what prepare makes of one chunk. Generated code uses its
// methods; the runtime uses the functions of this package.
//
// Poll, Afford, Hold and Keep may panic to abandon the current row. The verdict
// is recorded first, so it stands even if the script's own code recovers.
type Batch struct {
	polls   int  // calls of Poll left before the owner is asked
	room    uint // bytes that may yet be held before the owner is asked
	granted int  // room, plus the bytes held
	owner   Owner
	parts   []Part
	space   []byte // the current block of kept text
	kept    int    // bytes of text kept since the batch was opened

	outgrown poison.Outgrown[byte]
	once     map[any]any
}

// An Owner is the stage that a batch belongs to. All methods but Decline may
// panic to abandon the current row.
type Owner interface {
	// Decline declines the current row.
	Decline()
	// Check returns how many calls of Poll may pass before it is called again.
	Check() (polls int)
	// Reserve is told that the batch holds so many bytes, and that the current
	// row is about to allocate more. It returns how many the batch may come to
	// without asking again, which is at least held.
	Reserve(held, more int) (granted int)
	// Await runs wait, whose time is spent on other ranks and so is no part of the chunk's cost.
	Await(wait func())
}

// leastSpace is what Buffer offers at least, so that most texts fit.
const leastSpace = 256

// tooMany stands for a size that is negative or overflows. Sums of a few such
// sizes still fit an int.
const tooMany = math.MaxInt / 8

// Open readies b for a chunk, and ends the life of all text that it kept.
func Open(b *Batch, owner Owner, parts []Part) {
	if b.kept > cap(b.space) {
		b.space = make([]byte, 0, b.kept+b.kept/4+leastSpace)
	}
	*b = Batch{owner: owner, parts: parts, space: b.space[:0]}
}

// Poison overwrites all that views of b may point into.
func Poison(b *Batch) {
	b.outgrown.Release(b.space, poison.Bytes)
	for _, part := range b.parts {
		if viewed, ok := part.(Viewed); ok {
			viewed.Poison()
		}
	}
}

// PartOf returns the part of b that belongs to the piece attached at slot.
func PartOf(b *Batch, slot int) Part { return b.parts[slot] }

// Once returns what make gave for a key, since b was opened. Prepare starts again after each row that panics, and so finds what it had.
func Once[T any](b *Batch, key any, make func() *T) *T {
	if b.once == nil {
		b.once = map[any]any{}
	}
	if b.once[key] == nil {
		b.once[key] = make()
	}
	return b.once[key].(*T)
}

// Await is that of b's owner.
func Await(b *Batch, wait func()) { b.owner.Await(wait) }

// Held returns the number of bytes that were given to Hold and Keep.
func Held(b *Batch) int { return b.granted - int(b.room) }

// Decline leaves the current row to the script's own loop. Whatever the row
// added to any piece is ignored.
func (b *Batch) Decline() { b.owner.Decline() }

// Poll is called in loops that may never end, or may take long.
func (b *Batch) Poll() {
	b.polls--
	if b.polls < 0 {
		b.check()
	}
}

//go:noinline
func (b *Batch) check() { b.polls = b.owner.Check() }

// Afford is called before an allocation of count elements of size bytes, where
// the row decides the count. It declines the row if count is negative, or if
// that is too much to allocate for a row which the script may never reach.
func (b *Batch) Afford(count, size int) {
	// Size is a constant, so the division is cheap. Setting its low bit only
	// sends a few more calls to the exact test, and spares one for zero.
	if uint(count) > b.room/uint(size|1) {
		b.afford(count, size)
	}
}

//go:noinline
func (b *Batch) afford(count, size int) { b.reserve(Held(b), product(count, size)) }

// Hold says that the current row's entries keep count elements of size bytes
// alive until they are committed. It is best called before they are allocated,
// since the row may be put off until there is room for them.
//
// Text given to Keep is counted already. So are the entries themselves, but
// only once the chunk is done: a row that adds very many should Hold them too.
func (b *Batch) Hold(count, size int) {
	if uint(count) > b.room/uint(size|1) {
		b.hold(count, size)
	}
	b.room -= uint(count * size)
}

// hold leaves b.room too large by what Hold goes on to subtract, which keeps
// Hold small enough to inline. Both wrap alike if the product overflows.
//
//go:noinline
func (b *Batch) hold(count, size int) {
	b.reserve(min(Held(b)+product(max(count, 0), size), tooMany), 0)
	b.room += uint(count * size)
}

func (b *Batch) reserve(held, more int) {
	b.granted = b.owner.Reserve(held, more)
	b.room = uint(b.granted - held)
}

func product(count, size int) int {
	high, low := bits.Mul(uint(count), uint(size))
	if count < 0 || high != 0 || low > tooMany {
		return tooMany
	}
	return int(low)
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
	b.Hold(len(text), 1)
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
	b.outgrown.Add(b.space)
	b.space = make([]byte, 0, max(2*cap(b.space), need+leastSpace, 4096))
}
