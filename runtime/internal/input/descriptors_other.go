//go:build !linux && !darwin

package input

import (
	"io/fs"
	"os"
)

// Here a process cannot list its open files.
type descriptor struct{}

func openToRead() (open []descriptor, known bool) { return nil, false }

func (descriptor) shares(*os.File, fs.FileInfo) bool { return true }
