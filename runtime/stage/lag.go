package stage

import "time"

// A Lag is work that an ordered commit leaves to the workers, and that must be done before the script's own code runs.
type Lag interface {
	// Resume is called before each segment, and Settle when the commit is over.
	Resume()
	Settle()
	// Waited returns the time that the script's goroutine has given to that work since the last call.
	Waited() time.Duration
	// Longest returns, after Settle, how long that work would have taken since the last call with any number of workers.
	Longest() time.Duration
}

// Lags gives the run some such work.
func (r *Run) Lags(lag Lag) { r.lag = lag }

func (r *Run) resumeLag() {
	if r.lag != nil {
		r.lag.Resume()
		r.discountLag()
	}
}

func (r *Run) settleLag() {
	if r.lag != nil && r.engine.committing {
		r.lag.Settle()
		r.discountLag()
		r.meter.outlast(r.lag.Longest())
	}
}

// discountLag takes the workers' jobs that the script has done out of the stage's time. Its own loop would have taken at least as long over them.
func (r *Run) discountLag() {
	waited := r.lag.Waited()
	r.pace.since += waited
	r.meter.discount(waited)
}
