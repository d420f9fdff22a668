//go:build unix

package verify

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// forgetPeak makes this process small, because on Linux a child's peak starts at its parent's.
func forgetPeak() {
	if runtime.GOOS == "linux" {
		debug.FreeOSMemory()
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it, small peaks are overstated
	}
}

func peakMemory(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
