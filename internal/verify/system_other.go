//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package verify

import "os"

func tryLock(*os.File) bool { return false }

func inherited(int) *os.File { return nil }
