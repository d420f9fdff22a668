package stage

import "time"

// A Lag is work that an ordered commit leaves to the workers, and that must be done before the script's own code runs.
type Lag interface {
	// Resume is called before each segment, and Settle when the commit is over.
	Resume()
	Settle()
	// Waited returns the time that the script's goroutine has given to that work since the last call.
	Waited() time.Duration
}

// Lags gives the run some such work.
func (r *Run) Lags(lag Lag) { r.lag = lag }

// The script's own loop would have waited at least as long, so the time does not count against the stage.

func (r *Run) resumeLag() {
	if r.lag != nil {
		r.lag.Resume()
		r.pace.since += r.lag.Waited()
	}
}

func (r *Run) settleLag() {
	if r.lag != nil && r.engine.committing {
		r.lag.Settle()
		r.pace.since += r.lag.Waited()
	}
}
