//go:build unix

package driver

import (
	"fmt"
	"os"
	"syscall"
)

// execute replaces this process, so that signals and the exit status are the program's own.
func execute(exe string, args []string) (int, error) {
	return 0, fmt.Errorf("running %s: %w", exe, syscall.Exec(exe, append([]string{exe}, args...), os.Environ()))
}
