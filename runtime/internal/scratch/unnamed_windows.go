package scratch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// createUnnamed makes a file that the system removes however the process ends.
func createUnnamed(folder string) (*os.File, error) {
	const deleteOnClose = 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
	path := filepath.Join(folder, fmt.Sprintf("makeparallel-%016x", rand.Uint64()))
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
}
