//go:build unix

package peak

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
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

// Floor returns this process's own peak since Forget, in bytes, or 0 if that is unknown. A child's peak that is no
// greater may be inherited, and so is only an upper bound.
func Floor() int64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(rest, &kibibytes) // only Linux has the line
	return kibibytes << 10
}
