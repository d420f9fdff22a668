package stage

import (
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

const (
	smallWork  = 40e3 // nanoseconds of work that are not worth sharing out
	maxStretch = 1e6  // nanoseconds for which the script runs without asking again
)

// A pace decides when a run reads ahead, and in what steps. It reads the clock
// for the loop's trial. Its choices change the speed and never the result.
type pace struct {
	rates
	trial    trial
	yield    yield
	history  *history
	recalled bool
	settings *settings.Settings
	unit     source.Unit
	abroad   int  // workers on other ranks that take part
	block    int  // if not 0, the bytes of input for each block of rows that is to stay there
	guided   bool // the rows lie there, so the script would have to fetch each

	// The serial stretch that the script is running.
	stretchRows int
	stretchFrom int64
	probing     bool // the script is to run until the trial has a measurement

	since time.Duration // start of the stretch, or of the time not yet booked to the stage
	used  float64       // prepare time that this commit has used

	limit float64 // on the next chunk's size; grows as chunks are measured
	guess float64 // perUnit, until that is measured
	spent float64 // on preparing, in this run
}

// A yield counts the units that a run has claimed, and those that it has committed.
type yield struct {
	begun         bool
	claimed, used float64
}

// stretch returns how many rows the script should run itself before asking
// again, or 0 to read ahead now.
func (p *pace) stretch(loop *Loop, input feed) int {
	var took float64
	if p.stretchRows > 0 {
		took = p.lap() // first, as weighing the rows is no part of the script's time
	}
	extent := input.Extent()
	if p.settings, p.unit = settings.Get(), extent.Unit; p.settings.Chunk != 0 || p.guided {
		return 0
	}
	t, left := &p.trial, extent.Remaining
	if !p.recalled {
		p.history.mu.Lock()
		p.rates, p.trial, p.recalled = p.history.rates, p.history.trial, true
		last := p.history.yield
		p.yield.begun = true
		p.history.yield = p.yield
		p.history.mu.Unlock()
		p.review(loop, last)
		// Between runs there is nothing to stop, so a probe costs least now.
		p.probing = !t.probed || p.mayProbe(0, left)
	}
	next := p.firstStretch(left)
	if p.stretchRows > 0 {
		next = p.timed(took, left)
	}
	rows := int(max(1, min(next, 1<<30)))
	if p.unit == source.Rows && left > 0 {
		rows = int(min(int64(rows), left)) // so that the last stretch is timed too
	}
	small := left == 0 || left > 0 && p.latest > 0 && p.latest*float64(left) < smallWork
	if small && left > 0 && p.unit == source.Rows {
		loop.Gate.narrow(smallWork/p.latest, 0)
	}
	if !small && !t.suspect && t.ban <= 0 {
		if p.probing {
			rows = p.spare(input, left, rows)
			p.probing = rows > 0
		} else {
			rows = 0
		}
	}
	if p.stretchRows, p.stretchFrom = rows, left; rows > 0 {
		p.since = p.history.now()
	}
	return rows
}

// review narrows the gate if the loop's last run was too short to pay. The trial
// cannot tell, as a run that the script leaves does not hear of it.
func (p *pace) review(loop *Loop, last yield) {
	rowTime := p.rowTime
	if rowTime == 0 {
		rowTime = float64(loop.Cost + 1)
	}
	if wasted := last.claimed - last.used; wasted > last.used {
		loss := wasted * p.perUnit / float64(p.settings.Cores)
		loop.Gate.narrow(max(smallWork, banFactors[0]*loss)/rowTime, time.Duration(banFactors[len(banFactors)-1]*loss))
	} else if last.begun && p.unit == source.Bytes && last.used*p.perUnit < smallWork {
		loop.Gate.narrow(smallWork/rowTime, 0)
	}
}

// wantsScript reports whether the script should run rows before the stage runs more.
func (p *pace) wantsScript() bool { return p.probing || p.trial.suspect || p.trial.ban > 0 }

// firstStretch is short, as this run's rows may be heavier than the last's.
func (p *pace) firstStretch(left int64) float64 {
	switch {
	case p.latest == 0:
		return 1
	case p.unit == source.Rows && left > 0 && !p.probing:
		return min(probeTime/p.latest, float64(left)/8+1)
	}
	return min(32, probeTime/8/max(p.rowTime, 1))
}

// spare returns how many of so many rows can be run on one core for the sake of
// a measurement: none, if the rows are few and heavy. A text does not say where
// its rows end, but one with few rows is short, and is probed in case it is tiny.
func (p *pace) spare(input feed, left int64, rows int) int {
	share := int64(probeShare * float64(left) / float64(p.settings.Cores))
	switch {
	case p.unit == source.Bytes || left < 0:
		return rows
	case p.unit == source.Weight:
		return input.weighed().Fit(share, rows)
	case p.rowTime > 0 && p.rowTime < probeTime/8:
		return rows
	}
	return int(min(int64(rows), share))
}

// timed learns from a serial stretch, and returns the length of the next.
func (p *pace) timed(took float64, left int64) (next float64) {
	t, rows, units := &p.trial, float64(p.stretchRows), float64(p.stretchFrom-left)
	took, banned := max(took, 1), t.ban > 0
	if p.unit == source.Weight {
		t.ran(took, units, rows)
	} else {
		t.ran(took, rows, rows)
	}
	p.rowTime = t.serial.time / t.serial.rows
	if left >= 0 && units > 0 {
		p.latest = p.rowTime * rows / units
	}
	if t.conclusive() && (!t.probed || p.probing || t.suspect || banned && t.ban <= 0) {
		p.probing = false
		t.conclude()
	}
	p.remember()
	want := maxStretch
	if t.ban > 0 {
		want = min(want, max(t.ban, probeTime))
	} else if (p.probing || t.suspect) && p.rowTime < probeTime/8 {
		want = probeTime * 1.125
	}
	return min(8*rows, want*rows/took)
}

func (p *pace) remember() {
	if p.recalled {
		p.history.mu.Lock()
		p.history.rates, p.history.trial, p.history.yield = p.rates, p.trial, p.yield
		p.history.mu.Unlock()
	}
}

// mayProbe reports whether a routine probe is due, and if so charges for it.
func (p *pace) mayProbe(stopCost float64, left int64) bool {
	t := &p.trial
	// The script runs at least a row, and the workers idle while the last chunks finish.
	cost := stopCost + max(probeTime, p.rowTime*t.presumedWorth()) + t.chunkCost/2
	if !t.due(cost, p.perUnit*float64(max(left, 0))/float64(p.settings.Cores)) {
		return false
	}
	t.probeCost, t.probedAt = t.probeCost+cost, t.staged
	return true
}

// resume starts the clock of a commit.
func (p *pace) resume() { p.since, p.used = p.history.now(), 0 }

// lap returns the time since the last.
func (p *pace) lap() float64 {
	since := p.since
	p.since = p.history.now()
	return float64(p.since - since)
}

// starved runs wait, which waits for input as the script would have had to.
func (p *pace) starved(wait func()) {
	start := p.history.now()
	wait()
	p.since += p.history.now() - start
}

// onTrial reports whether the stage may yield. Other ranks have their own test,
// and stopping would bring their state back.
func (p *pace) onTrial() bool { return p.settings.Chunk == 0 && p.abroad == 0 && !p.guided }

// committed books a segment that took so long to prepare, and may then ask for
// the script. StopCost estimates the time that handing over would take.
func (p *pace) committed(work float64, unclaimed int64, stopCost func() float64) {
	if !p.onTrial() {
		return
	}
	t := &p.trial
	p.used += work
	t.committed(work, p.lap(), work)
	if t.behind() {
		t.accuse(stopCost())
	} else if !p.probing && unclaimed != 0 && t.staged-t.probedAt > 8*probeTime {
		p.probing = p.mayProbe(stopCost(), unclaimed)
	}
}

// settle ends a commit, and books the time since its last segment. With many
// declined rows, that is where a stage loses.
func (p *pace) settle() {
	if t := &p.trial; p.onTrial() && p.probing {
		t.staged += p.lap() // The probe has been charged for it.
	} else if p.onTrial() {
		t.committed(0, p.lap(), p.used*max(t.presumedWorth(), 1)+t.chunkCost)
		if t.behind() {
			t.accuse(0)
		}
	}
	p.remember()
}
