package stage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A dispatcher has an engine's chunks prepared by the other ranks. They take chunks
// from the same queue as the workers do, so the window, and with it rank 0's
// memory, stays bounded. A chunk that comes back unprepared rejoins the queue.
//
// An engine has no dispatcher unless its stage can travel and there are other ranks.
type dispatcher struct {
	*engine
	traveller Traveller
	division  *division // nil unless the stage shares slices
	width     int       // lanes
	nextTry   float64   // the work that must be in sight before the fixed values are tried again

	// Guarded by engine.mu, and for the session also written only by the script's goroutine.
	session  *ranks.Session
	berths   []berth // by rank
	calls    map[*work]*ranks.Call
	first    int // the first rank that prepares chunks which any might
	grounded bool
	returned int
	toll     time.Duration // rank 0's time on chunks whose rows it had to send
	saved    time.Duration // and the other ranks' time on them
}

// A berth is one rank's part in a run.
type berth struct {
	ranks.Rank
	out, bulk int     // of the chunks that it has
	load      int     // units given by static assignment
	assigned  []*work // chunks that are for this rank, and still to be sent
}

const (
	// leastTrip is the work, in nanoseconds, that repays the delay of messages.
	leastTrip = 4e6
	// bytesPerWork limits the fixed values to what is sent in a part of the time saved.
	bytesPerWork = 0.25
	// credit is how many chunks a rank has for each worker, to hide that delay.
	credit = 6
	// tripScale makes chunks larger, since each costs messages.
	tripScale = 8
)

// heavyRow is the nanoseconds of a row beside which rank 0's handling of it does not count.
const heavyRow = 20e3

// firstFor returns the first rank that prepares rows which take so many nanoseconds each.
func firstFor(rowTime float64) int {
	if rowTime >= heavyRow {
		return 0
	}
	return ranks.Job.FirstWorking()
}

// speculating counts the chunks being prepared in a job of several ranks. A run
// that starts meanwhile may be inside one. It stays, as its outer run has the ranks.
var speculating atomic.Int32

func newDispatcher(e *engine, t Traveller, lanes int) *dispatcher {
	if t == nil || speculating.Load() > 0 || e.pace.history.homebound.Load() {
		return nil
	}
	f := &dispatcher{engine: e, traveller: t, width: lanes, nextTry: leastTrip, calls: map[*work]*ranks.Call{}}
	for _, r := range ranks.Job.Ranks {
		f.berths = append(f.berths, berth{Rank: r})
	}
	if x := e.feed.indexes(); x != nil {
		_, values := t.Fixed()
		x.shares = sharersAmong(values)
		x.division = e.pace.history.divisionFor(x.divided(), cmp.Or(e.pace.perUnit, float64(max(e.loop.Cost, 1))))
		f.division = x.division
	}
	return f
}

// consider opens a session once enough work is in sight. It runs on the script's goroutine.
func (f *dispatcher) consider() {
	f.release()
	// The script's own first rows may have seemed heavy, as they do if they wait for other ranks.
	if f.session != nil && f.first == 0 && !f.loop.Unbounded && f.pace.perUnit > 0 && firstFor(f.pace.rowTime) > 0 {
		f.mu.Lock()
		f.first = firstFor(f.pace.rowTime)
		f.mu.Unlock()
	}
	if f.session != nil && !f.session.Closed() || f.pace.history.homebound.Load() {
		return
	}
	work, limit := f.workAhead(), 0
	if f.settings.Chunk == 0 && !f.pace.guided {
		if limit = int(work * bytesPerWork); work < f.nextTry {
			return
		}
	} else if f.nextTry > leastTrip {
		return
	}
	f.nextTry = 4 * max(work, leastTrip)
	f.finishLanes() // they write to what is about to be read
	name, values := f.traveller.Fixed()
	for n, s := range sharersAmong(values) {
		if !s.carried() {
			s.divide(f.division, n)
		}
	}
	// What the ranks hold from an earlier run need only be compared, which is cheaper than sending it.
	held := int(f.pace.history.fixedSize.Load())
	if limit > 0 {
		limit = max(limit, min(held+held/8, 8*limit))
	}
	s, err := ranks.Job.Open(ranks.Offer{Guest: name, Values: values, Limit: limit, Exclusive: true,
		Setup: func(w *wire.Writer) {
			w.Int(f.width)
			f.eachEnvoy(func(c source.Envoy) { c.Offer(w) })
		}})
	if err != nil {
		f.note("its fixed values are not sent: " + err.Error())
		return
	}
	f.eachEnvoy(source.Envoy.Depart)
	f.hasten()
	f.pace.history.fixedSize.Store(int64(s.Size))
	f.pace.abroad = 0
	for rank, b := range f.berths[1:] {
		f.pace.abroad += b.Workers
		f.meter.book(rank+1, stats.Away{Runs: 1, Received: int64(s.Sent)})
	}
	f.sizeBlocks()
	f.patience.Store(int64(tripScale * basePatience))
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.session == nil {
		f.depth += credit * f.pace.abroad
	}
	if f.session, f.first = s, 0; !f.loop.Unbounded { // The ranks' chunks might never end.
		f.first = firstFor(cmp.Or(f.pace.rowTime, float64(f.loop.Cost)))
	}
	f.queue = f.assign(f.queue)
	f.deal()
}

// release sends the keys that are ready for it to their ranks.
func (f *dispatcher) release() {
	f.eachRoamer(func(c roamer) {
		if c.restless() && f.flying() {
			f.finishLanes()
			c.leave()
		}
	})
}

// flying reports whether other ranks have shown that they pay, or may yet.
func (f *dispatcher) flying() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.grounded
}

func (e *engine) eachEnvoy(do func(source.Envoy)) {
	for _, c := range e.committers {
		if envoy, ok := c.(source.Envoy); ok {
			do(envoy)
		}
	}
}

func (e *engine) eachRoamer(do func(roamer)) {
	for _, c := range e.committers {
		if r, ok := c.(roamer); ok {
			do(r)
		}
	}
}

// workAhead estimates how long rank 0 would need for the rest of the loop.
func (f *dispatcher) workAhead() float64 {
	p, left := f.pace, f.feed.Extent().Remaining
	if left < 0 {
		return p.spent / 4
	}
	rate := p.perUnit
	if rate == 0 {
		rate = p.guess
	}
	return rate * float64(left) / float64(f.settings.Cores)
}

// assign takes the claimed chunks that belong to other ranks, by their data or
// by static assignment, and returns the rest. The lock is held.
func (f *dispatcher) assign(claimed []*work) (own []*work) {
	if f.session == nil || f.grounded {
		return claimed
	}
	for _, w := range claimed {
		rank := w.chunk.rank()
		if w.homebound {
			rank = 0
		}
		if rank < 0 && f.settings.Static {
			rank = f.least(f.first, func(b *berth) int { return b.load })
			f.berths[rank].load += w.size
		}
		if w.homebound = rank == 0; rank <= 0 {
			own = append(own, w)
		} else {
			f.berths[rank].assigned = append(f.berths[rank].assigned, w)
		}
	}
	return own
}

// least returns the rank, from first on, that has the least of something for each worker.
func (f *dispatcher) least(first int, amount func(*berth) int) int {
	best := first
	for rank := first + 1; rank < len(f.berths); rank++ {
		if a, b := &f.berths[rank], &f.berths[best]; amount(a)*b.Workers < amount(b)*a.Workers {
			best = rank
		}
	}
	return best
}

// deal sends chunks to the ranks that have room. The lock is held.
func (f *dispatcher) deal() {
	if f.session == nil || f.paused.Load() {
		return
	}
	if f.grounded || f.session.Closed() {
		for rank := range f.berths {
			for _, w := range f.berths[rank].assigned {
				f.requeue(w)
			}
			f.berths[rank].assigned = nil
		}
		return
	}
	for rank := range f.berths {
		for b := &f.berths[rank]; len(b.assigned) > 0 && f.hasRoom(b, b.assigned[0]); b.assigned = b.assigned[1:] {
			f.send(b.assigned[0], rank)
		}
	}
	// Rank 0's free workers keep the first chunks. A rank gets more than it can
	// start only if rank 0 has as many waiting, so that all finish together.
	cores := f.settings.Cores * (1 - f.first)
	kept := max(cores-f.preparing, 0)
	for {
		rank := f.least(1, func(b *berth) int { return b.out })
		b := &f.berths[rank]
		if len(f.queue) <= kept+b.out/b.Workers*cores {
			return
		}
		i := slices.IndexFunc(f.queue[kept:], func(w *work) bool { return !w.homebound })
		if i < 0 || !f.hasRoom(b, f.queue[kept+i]) {
			return
		}
		f.send(f.queue[kept+i], rank)
		f.queue = slices.Delete(f.queue, kept+i, kept+i+1)
	}
}

// abstains reports whether rank 0 should prepare only the chunks that no other can. While one is out, its
// return will deal the rest or ground the stage, so none is left waiting. The lock is held.
func (f *dispatcher) abstains() bool {
	return f != nil && f.first > 0 && !f.grounded && slices.ContainsFunc(f.berths, func(b berth) bool { return b.out > 0 })
}

func (f *dispatcher) hasRoom(b *berth, w *work) bool {
	return b.out == 0 || b.out < credit*b.Workers && int64(b.bulk+w.bulk+w.input+w.reserved) <= b.Memory/windowShare
}

func (f *dispatcher) send(w *work, rank int) {
	b, bulk := &f.berths[rank], w.bulk+w.input+w.reserved
	b.out, b.bulk = b.out+1, b.bulk+bulk
	w.state.Store(running)
	session, sure := f.session, w.sure
	go func() {
		var t trip
		err := wire.Try(func() { t = f.carry(w, sure, session, rank) })
		f.mu.Lock()
		defer f.mu.Unlock()
		b.out, b.bulk = b.out-1, b.bulk-bulk
		f.land(w, rank, t, errors.Join(err, t.err))
		f.deal()
		f.recruit()
		f.notify()
	}()
}

// A trip is how the journey of one chunk went.
type trip struct {
	err    error
	shared bool
	toll   time.Duration
}

// carry has a rank prepare w. It runs none of the script's code, so it may go on during a pause.
func (f *dispatcher) carry(w *work, sure bool, s *ranks.Session, rank int) (t trip) {
	start, portable := stats.Now(), w.chunk.portable()
	if portable == nil {
		wire.Refuse("its rows cannot be sent")
	}
	var out wire.Writer
	out.Int(w.serial)
	wire.Put(&out, &sure)
	out.Int(int(f.slowest.Load()))
	f.eachRoamer(func(c roamer) {
		away := c.where().Load()
		wire.Put(&out, &away)
	})
	t.shared = portable.Depart(&out)
	t.toll = stats.Now() - start
	away := stats.Away{Received: int64(len(out.Data))}

	call := s.Call(rank, out.Data)
	f.mu.Lock()
	f.calls[w] = call
	if w.dropped.Load() || f.loop.Unbounded && f.paused.Load() {
		call.Cancel()
	} else if f.loop.Unbounded && w.awaited.Load() {
		call.Hurry()
	}
	f.mu.Unlock()
	reply, err := call.Wait()
	if t.err = err; err != nil {
		return t
	}

	start = stats.Now()
	in := &wire.Reader{Data: reply, Originals: s.Originals}
	if c, ok := portable.(*indexChunk); ok {
		in.Originals = slices.Concat(in.Originals, f.division.originalsAt(c.cursor.lo), c.originals)
	}
	w.unpack(in)
	portable.Return(in)
	wire.Recycle(reply)
	t.toll += stats.Now() - start
	away.Sent, away.Busy = int64(len(reply)), w.cost
	f.meter.book(rank, away)
	return t
}

// land takes back a chunk. The lock is held.
func (f *dispatcher) land(w *work, rank int, t trip, err error) {
	delete(f.calls, w)
	switch {
	case err == nil:
		w.rank, w.loaded = rank, false
		w.account(w.input, w.held)
		if !t.shared && f.settings.Chunk == 0 {
			f.returned, f.toll, f.saved = f.returned+1, f.toll+t.toll, f.saved+w.cost
			f.weighToll()
		}
	case w.dropped.Load():
	default:
		if !errors.Is(err, ranks.ErrCancelled) {
			f.ground(fmt.Sprintf("on rank %d, %v", rank, err))
		}
		f.requeue(w)
		return
	}
	w.state.Store(prepared)
}

// weighToll keeps the stage on rank 0 if sending its rows does not pay. The first run over
// some shares says little of later ones, which find them on the ranks already.
func (f *dispatcher) weighToll() {
	if d := f.division; d != nil && d.runs.Load() == 1 {
		f.grounded = f.grounded || f.returned >= 4 && f.toll+time.Duration(d.toll.Load()) > f.saved
	} else if f.returned >= 16 && f.toll > f.saved {
		f.ground("sending its rows costs more than preparing them")
	}
}

// ground keeps the stage on rank 0 from now on.
func (f *dispatcher) ground(reason string) {
	if !f.grounded {
		f.grounded = true
		f.pace.history.homebound.Store(true)
		f.note(reason)
	}
}

func (f *dispatcher) note(reason string) {
	if file := stats.Report.Load(); file != nil {
		file.Keep(f.loop.Name, reason)
	}
}

// hurry says that the commit is waiting for w, which may never end.
func (f *dispatcher) hurry(w *work) {
	if !f.loop.Unbounded || w.hurried {
		return
	}
	w.hurried = true
	f.mu.Lock()
	defer f.mu.Unlock()
	if call := f.calls[w]; call != nil {
		call.Hurry()
	}
}

// recall cancels the calls that are out. The lock is held.
func (f *dispatcher) recall() {
	for _, call := range f.calls {
		call.Cancel()
	}
}

// abandon forgets the window. The lock is held.
func (f *dispatcher) abandon() {
	f.recall()
	for rank := range f.berths {
		f.berths[rank].assigned = nil
	}
}

// rest is called when the script is about to run, and rouse when it is done.
func (f *dispatcher) rest() {
	if f.session != nil {
		f.session.Pause()
	}
	if f.loop.Unbounded {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.recall()
		for _, w := range f.window {
			w.sure = false // The script may skip any row.
		}
	}
}

func (f *dispatcher) rouse() {
	if f.session != nil {
		f.session.Resume()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.deal()
	f.recruit()
}

// came reports whether a chunk that another rank prepared has a segment from row on, if it needs one.
func (w *work) came(row int) bool {
	return w.reach(row) == row || slices.ContainsFunc(w.store.segments, func(s source.Segment) bool { return s.From == row })
}
