package scan

import (
	"os"
	"sync/atomic"
)

var stdinUsed atomic.Bool

// Stdin returns f, which is standard input, and notes that the script has come to hold it.
func Stdin(f *os.File) *os.File {
	stdinUsed.Store(true)
	return f
}

// StdinUsed reports whether a reader may be reading standard input. A loop that may run again with a new reader must then
// not read ahead: that reader would start wherever the last one's buffer ended.
func StdinUsed() bool { return stdinUsed.Load() }
