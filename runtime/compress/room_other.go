//go:build !linux

package compress

import "os"

// hasRoom cannot rule out that a write fails, so no writer lags.
func hasRoom(*os.File) bool { return false }
