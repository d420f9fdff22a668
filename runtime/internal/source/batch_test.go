package source

import (
	"math"
	"testing"
)

// A ledger grants 100 bytes beyond what is held, and notes the latest request.
type ledger struct {
	Owner
	asked, more int
}

func (l *ledger) Reserve(held, more int) int {
	l.asked, l.more = l.asked+1, more
	return held + 100
}

func TestAffordAsksForWhatExceedsTheRoom(t *testing.T) {
	for _, c := range []struct{ count, size, want int }{
		{0, 8, 0}, {11, 8, 0}, {100, 0, 0}, {13, 8, 104}, {101, 1, 101},
		{-1, 8, tooMany}, {-1, 0, tooMany}, {math.MinInt, 2, tooMany},
		{math.MaxInt, 1, tooMany}, {math.MaxInt/2 + 1, 4, tooMany}, {math.MaxInt, math.MaxInt, tooMany},
	} {
		var b Batch
		owner := new(ledger)
		Open(&b, owner, nil)
		b.Hold(1, 1)
		if b.Afford(c.count, c.size); owner.more != c.want || Held(&b) != 1 {
			t.Errorf("Afford(%d, %d) asks for %d and holds %d, want %d and 1", c.count, c.size, owner.more, Held(&b), c.want)
		}
	}
}

func TestHoldCountsEveryByte(t *testing.T) {
	var b Batch
	owner := new(ledger)
	Open(&b, owner, nil)
	for range 1000 {
		b.Hold(2, 4)
	}
	b.Hold(-5, 8)
	b.Keep([]byte("abc"))
	if Held(&b) != 8003 || owner.asked > 100 {
		t.Errorf("%d bytes held after %d requests", Held(&b), owner.asked)
	}
	if b.Hold(math.MaxInt/2+1, 4); Held(&b) != tooMany {
		t.Errorf("%d bytes held after an overflow", Held(&b))
	}
}
