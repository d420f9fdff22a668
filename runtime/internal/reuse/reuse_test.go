package reuse

import (
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"time"
	"weak"
)

func TestNoMoreItemsThanAreInUse(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	made := 0
	p := Pool{New: func() any { made++; return new(int) }}
	var turn sync.Mutex
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			for range 100 {
				turn.Lock()
				p.Put(p.Get())
				turn.Unlock()
				runtime.Gosched()
			}
		})
	}
	if all.Wait(); made != 1 {
		t.Errorf("%d items were made, though one was in use at a time", made)
	}
}

func TestOnlyIdleItemsAreDropped(t *testing.T) {
	var p Pool
	idle, busy := new([1000]byte), new([1000]byte)
	gone := weak.Make(idle)
	p.Put(idle)
	for limit := time.Now().Add(time.Minute); gone.Value() != nil; runtime.Gosched() {
		if time.Now().After(limit) {
			t.Fatal("an idle item is never dropped")
		}
		runtime.GC()
	}
	q := Pool{watching: true, items: []any{busy}}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for range 3 {
		q.Put(q.Get())
		q.age()
	}
	if q.Get() != any(busy) {
		t.Error("an item that was in use between collections was dropped")
	}
}
