package scan

import (
	"errors"
	"os"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// largestAhead bounds a file that is read ahead. A larger one has work enough for all cores in its own loops.
const largestAhead = 32 << 20

var errNotAhead = errors.New("the file is left for the script to read")

// ReadFileAhead is os.ReadFile for prepare. It panics, and so declines the row, unless reading the file early
// cannot be seen and costs little memory.
func ReadFileAhead(name string) []byte {
	s := settings.Get()
	info, err := os.Stat(name)
	// Files that the kernel makes up on each reading, as in /proc, claim to be empty.
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 ||
		info.Size() > min(largestAhead, s.Memory/32/int64(s.Workers)) || input.IsWritten(info) {
		panic(errNotAhead)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		panic(errNotAhead)
	}
	return data
}
