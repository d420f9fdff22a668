//go:build unix

package peak

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// Forget is called before a child starts. It makes this process small, because on Linux a child's peak starts at its parent's.
func Forget() {
	if runtime.GOOS == "linux" {
		debug.FreeOSMemory()
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it, small peaks are overstated
	}
}

// Of returns the peak resident memory of a process that has ended, in bytes.
func Of(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
