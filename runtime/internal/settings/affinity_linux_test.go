package settings

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

func TestWorkersFollowAffinity(t *testing.T) {
	if os.Getenv("SETTINGS_TEST_CHILD") != "" {
		fmt.Printf("workers=%d;", Get().Workers)
		return
	}
	// A child inherits the mask of this thread, which ends with the test.
	runtime.LockOSThread()
	var mask [128]uint64
	affinity := func(call uintptr) {
		if _, _, err := syscall.RawSyscall(call, 0, unsafe.Sizeof(mask), uintptr(unsafe.Pointer(&mask))); err != 0 {
			t.Skip(err)
		}
	}
	affinity(syscall.SYS_SCHED_GETAFFINITY)
	for i, word := range mask {
		if word != 0 {
			clear(mask[:])
			mask[i] = word & -word
			break
		}
	}
	affinity(syscall.SYS_SCHED_SETAFFINITY)

	cmd := exec.Command(os.Args[0], "-test.run=^TestWorkersFollowAffinity$")
	cmd.Env = append(os.Environ(), "SETTINGS_TEST_CHILD=1", "GOMAXPROCS=", "MAKEPARALLEL_WORKERS=")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "workers=1;") {
		t.Errorf("on one core the child said %q (%v)", out, err)
	}
}
