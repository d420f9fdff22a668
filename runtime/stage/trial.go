package stage

import "slices"

// A trial compares a stage with the script's own loop, and says when the script
// should run instead. It reads no clock: all times are given, in nanoseconds.
//
// Rows differ in cost, and the two never run the same rows, so their speeds are
// not compared directly. Instead:
//
//  1. A probe times the script's loop on a few rows. Dividing by the time that
//     prepare takes for the rows around them gives the worth of prepare's time.
//  2. Each committed segment gains its prepare time, at that worth, and loses
//     the wall time that the script waited for it. The sum is the balance.
//  3. When the balance falls too low, a new probe checks the worth. If the loss
//     stands, the stage is banned for a multiple of it, and then tried again.
//
// A busy machine stalls threads for milliseconds at a time. A stall inside
// prepare adds as much to the gain as to the loss, and any other counts for
// little more than one segment. Bans follow the loss, so they stay short.
type trial struct {
	worth     float64 // the script's time for each nanosecond of prepare; 0 until measured
	chunkCost float64 // recent mean time to prepare a chunk

	// Serial is the latest series of stretches that the script ran.
	serial    tally
	closed    bool       // the stage has run since, so the next stretch begins a series
	witnessed float64    // rows in all series
	probed    bool       // some probe has been completed
	samples   [8]float64 // prepare time for each amount, in the latest chunks
	sampled   int        // how many chunks there have been
	pairing   int        // how many more are near enough to serial to set the worth

	balance    float64
	work, wall float64 // prepare time and wall time, since the balance was last positive
	suspect    bool    // the balance is too low, and a probe is to decide
	losses     int     // bans since the stage last won clearly
	ban        float64 // time that the script's own loop must run before the stage does

	staged    float64 // wall time in the stage, ever
	probedAt  float64 // staged, at the last probe
	probeCost float64 // estimated, of all routine probes
	exempt    bool    // stopping was prohibitive in the last commit, so there are no routine probes
}

// A tally sums stretches of rows. The amount is their number, or their weight if they have one.
type tally struct{ time, amount, rows, total float64 }

const (
	probeTime = 100e3 // serial time that gives a usable measurement
	longProbe = 1e6   // in which even one row is not merely cold
	longest   = 64e6  // of the serial time that is remembered

	tolerance = 1e6   // the least loss that is acted on
	stall     = 250e3 // the most that a segment can lose beyond its own prepare time

	prohibitive = 1e15 // a cost of stopping that nothing repays

	probeShare = 0.01 // of a stage's time, for routine probes
)

// banFactors gives a ban's length as a multiple of the loss. The last keeps the
// cost of trying a hopeless stage again and again under 2%.
var banFactors = [...]float64{8, 32, 64}

// ran learns from a stretch of the script's own loop.
func (t *trial) ran(took, amount, rows float64) {
	s := &t.serial
	if t.closed {
		*s, t.closed = tally{}, false
	}
	// Stretches start short and grow. The short ones measure mostly the clock
	// and cold caches, so each gives way to one that is much longer.
	if rows >= 4*s.rows {
		*s = tally{total: s.total}
	} else if s.time > longest && s.rows >= 32 {
		*s = tally{s.time / 2, s.amount / 2, s.rows / 2, s.total}
	}
	*s = tally{s.time + took, s.amount + amount, s.rows + rows, s.total + took}
	t.ban -= took
	t.witnessed += rows
}

// conclusive reports whether the script has run enough rows for a probe. A ban
// needs more evidence, which costs nothing if the stage really is losing.
func (t *trial) conclusive() bool {
	s := t.serial
	least := 1.0
	if t.suspect {
		least = 4
	}
	return !t.closed && s.time >= probeTime && (s.rows >= 8 || s.rows >= least && s.total >= longProbe)
}

// conclude ends a probe, or a ban, and passes the verdict on a suspect stage.
func (t *trial) conclude() {
	t.probed, t.probedAt, t.pairing = true, t.staged, len(t.samples)
	t.pair()
	if !t.suspect {
		return
	}
	// The stage had lost at least the tolerance at the old worth. Half of it
	// will do, or a stage that loses steadily would be acquitted by noise.
	if loss := t.wall - t.worth*t.work; loss > tolerance/2 {
		t.ban = loss * banFactors[min(t.losses, len(banFactors)-1)]
		t.losses++
	}
	t.suspect, t.balance, t.work, t.wall = false, 0, 0, 0
}

// pair sets the worth. A short probe misses the rare costly row, and the rare
// stall; the median of the chunks leaves those out too.
func (t *trial) pair() {
	samples := t.samples
	n := min(t.sampled, len(samples))
	if s := t.serial; n > 0 && s.amount > 0 {
		slices.Sort(samples[:n])
		// The very first rows may happen to be light, so the stage gets the benefit of the doubt.
		t.worth = s.time / s.amount / samples[(n-1)/2] * (1 + 1/(t.witnessed*t.witnessed))
	}
}

// prepared learns what a chunk of some amount cost.
func (t *trial) prepared(cost, amount float64) {
	t.chunkCost += (cost - t.chunkCost) / float64(min(t.sampled+1, 4))
	t.samples[t.sampled%len(t.samples)] = cost / amount
	t.sampled++
	if t.pairing > 0 {
		// The first chunks of all are small and cold, so those after them count too.
		if t.sampled > 2*len(t.samples) {
			t.pairing--
		}
		t.pair()
	}
}

// committed books wall time in the stage, in which so much prepare time came
// to be used. A loss counts only up to bound, plus a stall.
func (t *trial) committed(work, wall, bound float64) {
	t.staged += wall
	t.closed = true
	gain := work * t.presumedWorth()
	wall = min(wall, gain+bound+stall)
	t.work, t.wall = t.work+work, t.wall+wall
	// What was won long ago must not hide a loss for long.
	t.balance = min(t.balance+gain-wall, 8*tolerance+4*t.chunkCost)
	if t.balance >= 0 && !t.suspect {
		t.work, t.wall = 0, 0
	}
	if t.balance > 2*tolerance {
		t.losses = 0
	}
}

// presumedWorth takes the script to do just what prepare does, until a probe knows better.
func (t *trial) presumedWorth() float64 {
	if t.worth == 0 {
		return 1
	}
	return t.worth
}

// behind reports whether the balance is low enough to act on, if that is free.
// Filling the window and emptying it lose a few chunks even in a stage that wins.
func (t *trial) behind() bool { return t.balance < -tolerance-3*t.chunkCost }

// accuse makes the stage suspect, unless it has lost less than a stop would cost.
func (t *trial) accuse(stopCost float64) {
	t.suspect = t.suspect || -t.balance > stopCost
}

// due reports whether it is time for a routine probe, which notices when the
// script's loop has become faster, as it does when a cache fills. Probes come
// at growing intervals, and together cost a small share of the time that the
// stage has run and has still to run.
func (t *trial) due(cost, ahead float64) bool {
	since := t.staged - t.probedAt
	return !t.exempt && since >= min(max(3*t.probedAt, 8*cost), 256*cost) && t.probeCost+cost <= probeShare*(t.staged+ahead)
}
