//go:build !linux

package grow

func adviseHuge([]byte) {}
