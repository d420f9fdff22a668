package stage

// Until ends the run once cancelled reports true or panics. It is asked before each chunk is committed, on the
// script's goroutine.
func (r *Run) Until(cancelled func() bool) { r.cancelled = cancelled }

func isCancelled(cancelled func() bool) (is bool) {
	if cancelled == nil {
		return false
	}
	// The script meets the same panic itself, if it gets that far.
	defer func() { is = recover() != nil || is }()
	return cancelled()
}

// TryReceive reports whether a value could be received from c without waiting.
func TryReceive[T any](c <-chan T) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
