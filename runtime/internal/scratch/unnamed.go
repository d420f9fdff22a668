//go:build !windows

package scratch

import (
	"os"
	"runtime"
	"syscall"
)

// createUnnamed makes a file that the system removes however the process ends.
func createUnnamed(folder string) (*os.File, error) {
	if runtime.GOOS == "linux" {
		// O_TMPFILE leaves no moment at which the file has a name, but not every file system has it.
		const tmpfile = 0x400000 | syscall.O_DIRECTORY
		if f, err := os.OpenFile(folder, os.O_RDWR|os.O_EXCL|tmpfile, 0o600); err == nil {
			return f, nil
		}
	}
	f, err := os.CreateTemp(folder, "makeparallel-")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}
