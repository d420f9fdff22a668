//go:build !unix

package verify

import "os"

func forgetPeak() {}

func peakMemory(*os.ProcessState) int64 { return 0 }
