package scan

import (
	"io/fs"
	"os"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
)

// These take the place of the functions of package os that write to a file. They end any reading ahead in it, and allow none
// while it stays open. So a script that writes to its own input still sees what it would have seen.

// Create is [os.Create].
func Create(name string) (*os.File, error) {
	spare(name)
	return written(os.Create(name))
}

// OpenFile is [os.OpenFile].
func OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if flag != os.O_RDONLY {
		spare(name)
	}
	return written(os.OpenFile(name, flag, perm))
}

// CreateTemp is [os.CreateTemp].
func CreateTemp(dir, pattern string) (*os.File, error) { return written(os.CreateTemp(dir, pattern)) }

// WriteFile is [os.WriteFile].
func WriteFile(name string, data []byte, perm fs.FileMode) error {
	spare(name)
	return os.WriteFile(name, data, perm)
}

// Truncate is [os.Truncate].
func Truncate(name string, size int64) error {
	spare(name)
	return os.Truncate(name, size)
}

func written(f *os.File, err error) (*os.File, error) {
	if err == nil {
		input.Written(f)
	}
	return f, err
}
