//go:build !linux

package lag

import "os"

// hasRoom cannot rule out that a write fails, so no writer lags.
func hasRoom(*os.File) bool { return false }
