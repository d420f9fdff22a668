package lag

import (
	"bufio"
	"os"

	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// Buffers stands, to a stage, for the buffers over regular files that its commit shows to [Before].
// It shows every other write that may reach such a file too, or settles first.
type Buffers struct{ writers }

var (
	admitting bool                  // buffers may start to lag during this segment
	tried     = map[*os.File]bool{} // since it was set
)

// Resume hands the workers what is queued, and now and then lets more buffers lag.
func (Buffers) Resume() {
	if admitting = resume(); admitting {
		clear(tried)
	}
}

// admit puts a queue between a buffer and its file, if it may lag. Many small writes thus become a few large ones.
func admit(b *bufio.Writer, file *os.File) {
	if tried[file] {
		return
	}
	defer surveyed(stats.Now())
	tried[file] = true
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || !mayLag(file, b) {
		return
	}
	q := &queue{target: file, file: file}
	q.release = func() {
		*underBuffer(b) = file
		if err := q.failure.Load(); err != nil { // A buffer returns that from every later call.
			*errorOfBuffer(b) = *err
		}
	}
	*underBuffer(b), lagging[file] = q, q
}
