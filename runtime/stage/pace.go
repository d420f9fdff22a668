package stage

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// Times are in nanoseconds, as floats, since most are rates.
const (
	smallWork = 40e3  // less than this is not worth sharing out
	probeTime = 100e3 // serial time that gives a usable measurement
	largeText = 64 << 10

	chunkTime      = 500e3 // long enough to hide the cost of handing out a chunk
	leastChunkTime = 10e3
	chunkText      = 256 << 10 // with its prepared rows, fits a core's cache
	chunkMemory    = 1 << 20
	windowShare    = 4 // a window may hold a quarter of the memory budget

	lightRow  = 200 // only such rows can cost more to hand over than to run
	trialTime = 2e6
	firstBan  = 80e6

	commitCost = 2e3 // of starting again after a declined row
	maxDebt    = 200e3
)

// A history is what earlier runs of a loop have left for the next.
type history struct {
	stores sync.Pool
	spares [4]sync.Pool // shared out among the pieces
	mu     sync.Mutex
	rates  rates

	// For the progress line, which spans runs: a script may read many files.
	elapsed, done atomic.Int64

	homebound atomic.Bool  // other ranks have refused the loop, or it did not pay
	fixedSize atomic.Int64 // of the values that they were last sent
	division  atomic.Pointer[division]
}

// rates are zero until measured. The first group is per unit of the source.
type rates struct {
	latest  float64 // time, by whichever path ran last
	serial  float64 // time in the script's own loop
	perUnit float64 // time to prepare
	input   float64 // bytes that a chunk holds
	held    float64 // bytes that prepare makes

	// A trial compares the stage's speed with the script's.
	trialTime, trialUnits float64
	serialTime            float64 // the weight of the measurements behind serial
	sinceProbe            float64 // time in the stage since serial was measured
	losses                int     // trials lost in a row

	rowTime float64 // time to prepare a row, in the latest chunk
	debt    float64 // time lost lately to declines, less time gained
	backoff float64 // the latest ban for debt, until that is repaid
	ban     float64 // time that the script's own loop must run before the stage does
}

var histories sync.Map // from Loop.Name to *history

func historyOf(name string) *history {
	h, ok := histories.Load(name)
	if !ok {
		h, _ = histories.LoadOrStore(name, new(history))
	}
	return h.(*history)
}

// A pace decides when a run reads ahead, and in what steps. Its choices change
// the speed and never the result.
type pace struct {
	rates
	history  *history
	recalled bool
	settings *settings.Settings
	unit     source.Unit
	abroad   int // workers on other ranks that take part

	// The serial stretch that the script is running.
	stretchRows int
	stretchFrom int64
	since       time.Duration // start of the stretch, or of the trial's latest part
	probed      float64       // serial time so far
	probing     bool

	limit float64 // on the next chunk's size; grows as chunks are measured
	guess float64 // perUnit, until that is measured
	spent float64 // on preparing, in this run
	units float64 // committed since the script last ran
}

// stretch returns how many rows the script should run itself before asking
// again, or 0 to read ahead now.
func (p *pace) stretch(loop *Loop, extent source.Extent) int {
	if settings.Forced.Load() {
		return 0
	}
	if !p.recalled {
		p.history.mu.Lock()
		p.rates, p.recalled = p.history.rates, true
		p.history.mu.Unlock()
		p.probing = p.shouldProbe(loop, extent)
	}
	now, left := stats.Now(), extent.Remaining
	rows := 1.0
	if p.stretchRows > 0 {
		took := float64(now - p.since)
		p.timed(took, left)
		rows = float64(p.stretchRows) * min(8, 1e6/(took+1))
	} else if p.latest > 0 && extent.Unit == source.Rows {
		// Only a part at first, as this run's rows may be heavier than the last's.
		rows = min(probeTime/p.latest, float64(left)/8+1)
	} else if p.latest > 0 {
		rows = min(32, probeTime/max(p.rowTime, 1))
	}
	small := left == 0 || left > 0 && p.latest > 0 && p.latest*float64(left) < smallWork
	if small && left > 0 && extent.Unit == source.Rows {
		loop.Gate.narrow(smallWork / p.latest)
	}
	if !small && !p.probing && p.ban <= 0 {
		p.stretchRows = 0
		return 0
	}
	if extent.Unit == source.Rows && left > 0 {
		rows = min(rows, float64(left)) // so that the last stretch is timed too
	}
	p.stretchRows, p.stretchFrom, p.since = int(max(1, min(rows, 1<<30))), left, now
	return p.stretchRows
}

// shouldProbe reports whether to time the script's own loop first. A few heavy
// rows are too precious for that, and a long text needs no test.
func (p *pace) shouldProbe(loop *Loop, extent source.Extent) bool {
	switch extent.Unit {
	case source.Bytes:
		return extent.Remaining < largeText && p.latest == 0
	case source.Rows:
		stale := p.serial == 0 || p.sinceProbe > 10*trialTime
		return stale && p.perUnit < lightRow && extent.Remaining >= 64*int64(settings.Get().Cores)
	}
	return false
}

// timed learns from a serial stretch.
func (p *pace) timed(took float64, left int64) {
	p.probed += took
	p.probing = p.probing && p.probed < probeTime
	p.ban -= took
	if units := float64(p.stretchFrom - left); left >= 0 && units > 0 {
		// A short stretch measures mostly the clock and cold caches, so it is
		// pooled with those before. A stale rate counts for next to nothing.
		if p.sinceProbe > 10*trialTime {
			p.serialTime = 0
		}
		if p.serialTime > 0 {
			units += p.serialTime / p.serial
		}
		p.serial = (p.serialTime + took + 1) / units
		p.serialTime = min(p.serialTime+took+1, probeTime/4)
		p.latest, p.sinceProbe = p.serial, 0
		if p.losses >= 2 && p.serial > 2*lightRow {
			p.ban = 0
		}
	}
	p.remember()
}

func (p *pace) remember() {
	if p.recalled {
		p.history.mu.Lock()
		p.history.rates = p.rates
		p.history.mu.Unlock()
	}
}

// restart prepares for claims from a restarted source.
func (p *pace) restart(loop *Loop, extent source.Extent, s *settings.Settings) {
	p.settings, p.unit = s, extent.Unit
	p.guess = max(float64(loop.Cost), p.latest, 1)
	switch {
	case p.perUnit > 0 && p.backoff == 0:
		p.limit = math.Inf(1)
	case p.unit == source.Bytes:
		p.guess, p.limit = max(p.latest/4, 1), 8<<10
	case loop.Unbounded && p.latest == 0:
		p.limit = 1
	default:
		p.limit = 2 * leastChunkTime / p.guess
	}
	if p.unit == source.Weight && extent.Remaining > 0 {
		p.limit = max(p.limit, float64(extent.Remaining)/float64(64*s.Cores))
	}
}

// size returns the size of the next chunk, in a window of depth chunks.
func (p *pace) size(unclaimed int64, depth int) int {
	s := p.settings
	if s.Chunk != 0 {
		if p.unit == source.Bytes {
			return s.Chunk
		}
		return max(1, s.Chunk/8)
	}
	perUnit := p.perUnit
	if perUnit == 0 {
		perUnit = p.guess
	}
	scale := 1.0
	if p.abroad > 0 {
		scale = tripScale
	}
	size := scale * chunkTime / perUnit
	if unclaimed >= 0 {
		// Chunks shrink towards the end, so that the workers finish together.
		share := float64(unclaimed) / float64(2*(s.Cores+p.abroad))
		if p.perUnit == 0 {
			size = min(size, share/4)
		} else {
			size = min(size, max(share, scale*leastChunkTime/perUnit))
		}
	}
	memory := min(scale*chunkMemory, float64(s.Memory/windowShare)/float64(depth))
	size = min(size, p.limit, memory/max(p.input+p.held, 1))
	if p.unit == source.Bytes {
		size = max(min(size, scale*chunkText), 32)
	}
	return int(max(size, 1))
}

// output estimates the bytes that prepare will make of a chunk.
func (p *pace) output(size int) int { return int(p.held * float64(size)) }

// prepared learns from a chunk that holds input bytes.
func (p *pace) prepared(w *work, input int) {
	size, cost := float64(w.size), float64(w.cost)+1
	if w.limit < w.rows {
		p.perUnit, p.limit = cost/size, 1
		return
	}
	blend := func(rate *float64, amount float64) {
		if *rate == 0 {
			*rate = amount / size
		}
		*rate += (amount/size - *rate) / 4
	}
	// One chunk that lost its core for a while says little about the rest.
	if p.perUnit > 0 {
		cost = min(cost, 8*p.perUnit*size)
	}
	blend(&p.perUnit, cost)
	blend(&p.held, float64(w.held))
	blend(&p.input, min(float64(input), 64*size))
	p.latest = p.perUnit
	if p.unit == source.Bytes {
		p.latest *= 3 // prepare reads faster than the script
	}
	p.rowTime = cost / float64(max(w.rows, 1))
	p.limit = max(p.limit, 4*size)
	if p.spent += cost; p.spent > 5e6 {
		relaxCollector()
	}
}

// resume starts the clock of a commit.
func (p *pace) resume() { p.since, p.units = stats.Now(), 0 }

// committed counts units towards the trial, and reports whether the stage
// should go on. Two lost trials in a row hand the loop back to the script for a
// while, and each further one doubles the while.
func (p *pace) committed(units float64) bool {
	p.units += units
	if p.unit != source.Rows || p.serial == 0 || p.ban > 0 {
		return p.ban <= 0
	}
	p.trialUnits += units
	p.clock()
	if p.trialTime < trialTime {
		return true
	}
	if p.perUnit < lightRow && p.trialTime > p.trialUnits*p.serial {
		p.losses++
	} else {
		p.losses = 0
	}
	p.trialTime, p.trialUnits = 0, 0
	if p.losses >= 2 {
		p.ban = math.Ldexp(firstBan, min(p.losses-2, 6))
	}
	return p.ban <= 0
}

func (p *pace) clock() {
	now := stats.Now()
	took := float64(now - p.since)
	p.since = now
	p.trialTime += took
	p.sinceProbe += took
}

// settle ends a commit that used so much prepared work, and spent toll on
// stopping. It reports whether to go on: if declines come too often to pay,
// the loop goes back to the script, for longer each time.
func (p *pace) settle(used, toll time.Duration) bool {
	if p.settings.Chunk != 0 {
		return true
	}
	if p.unit == source.Rows && p.serial > 0 {
		p.clock()
	}
	// Left to itself the script would have taken at least as long as prepare,
	// and longer with text, which prepare reads and converts faster.
	alone := float64(used)
	if p.unit == source.Bytes {
		alone *= 2
	}
	gain := max(alone, min(p.units*p.serial, 3*alone)) - float64(used)/2
	p.debt = max(0, p.debt+commitCost+float64(toll)-gain)
	if p.debt == 0 {
		p.backoff = 0
	} else if p.debt > maxDebt {
		p.backoff = min(max(maxDebt, 4*p.backoff), firstBan)
		p.debt, p.ban = maxDebt*7/8, max(p.ban, p.backoff)
	}
	p.remember()
	return p.ban <= 0
}
