package pool

import (
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// Each calls do(0) to do(n-1), started in that order, on the caller's
// goroutine and any free workers. It returns when all have returned.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	var unfinished sync.WaitGroup
	unfinished.Add(n)
	r := Request{Work: func(int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
			unfinished.Done()
		}
	}}
	r.Ask(max(0, min(n, settings.Get().Workers)-1))
	r.Work(0)
	r.Ask(0)
	Lend(unfinished.Wait)
}
