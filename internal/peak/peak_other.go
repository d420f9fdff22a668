//go:build !unix

package peak

import "os"

// Forget does nothing here.
func Forget() {}

// Of returns 0, for unknown.
func Of(*os.ProcessState) int64 { return 0 }

// Floor returns 0, for unknown.
func Floor() int64 { return 0 }
