//go:build !linux

package outlet

import "os"

// Clusters need Linux.

func atEnd(*os.File) (at, stripe int64, ok bool) { return 0, 0, false }
func reserve(*os.File, int64, int64) bool        { return false }
func publish(*os.File) bool                      { return false }
func readBack(*os.File, int64, int) []byte       { return nil }
