package stage

import (
	"io"
	"os"
)

// A Joint makes one write to a file for all the entries that an ordered piece has at hand.
// Until a write fails, each of them must be sure to ask for its own, with nothing else to be seen in between.
type Joint[R any] struct {
	piece  *Ordered[R]
	line   func(*R) []byte
	breaks bool
}

// joined is what has been written ahead.
type joined struct {
	bytes   int   // that belong to the entries to come
	failure error // met after those
	buffer  []byte
}

// joinedBytes is about the most that is copied for one write. Longer lines gain nothing from being joined.
const joinedBytes = 64 << 10

// Join returns the joint of a piece, given what each entry writes. If breaks is set, an entry that writes nothing
// may do anything else, and no write is made ahead past it.
func (o *Ordered[R]) Join(line func(*R) []byte, breaks bool) Joint[R] {
	return Joint[R]{o, line, breaks}
}

// Write is w.Write(line) for the current entry. An error is returned to the entry that would have met it.
func (j Joint[R]) Write(w io.Writer, line []byte) (n int, err error) {
	o := j.piece
	ahead := &o.joined
	if len(line) == 0 {
		return w.Write(line)
	}
	if ahead.bytes == 0 && ahead.failure == nil {
		file, isFile := w.(*os.File)
		if !isFile || len(line) >= joinedBytes {
			return w.Write(line)
		}
		ahead.buffer = append(ahead.buffer[:0], line...)
		for i := o.at; i < len(o.values); i++ {
			next := j.line(&o.values[i])
			if len(ahead.buffer)+len(next) > joinedBytes || j.breaks && len(next) == 0 {
				break
			}
			ahead.buffer = append(ahead.buffer, next...)
		}
		ahead.bytes, ahead.failure = file.Write(ahead.buffer)
	}
	n = min(ahead.bytes, len(line))
	if ahead.bytes -= n; n < len(line) {
		err, ahead.failure = ahead.failure, nil
	}
	return n, err
}
