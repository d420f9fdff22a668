// Package sandbox runs a program so that it cannot change the user's files. It takes a command,
// and gives how the program ended and what it would have changed.
//
// On Linux the kernel holds every system call of the program that is not known to be harmless, and asks this
// process what to do (see seccomp_unotify(2)). File operations are carried out on an [overlay.FS], and anything else stops
// the run. So the program is the one that the user will run, whatever Go built it and whether a call comes from package
// os, from assembly or from C. It needs no privileges. If this process dies, the kernel kills the program, and
// until then fails its held calls: there is no moment at which one could reach the user's files.
//
// It guards against a program's ordinary work, and is no defence against a hostile one.
package sandbox

import (
	"os"
	"time"

	"github.com/makeparallel/makeparallel/internal/verify/overlay"
)

// A Command is a program and all that it starts with, beside the working folder.
type Command struct {
	Path      string
	Args, Env []string
	// Files are its descriptors, from 0 up; nil stands for a closed one. Any that can be written must be a file in the sandbox's folder.
	Files []*os.File
}

// A Result is what one run did.
type Result struct {
	State   *os.ProcessState
	Wall    time.Duration // without the time spent on private copies
	Serving time.Duration // the part of Wall in which one of its calls was being carried out
	Changes []overlay.Change
}
