package simd

import "testing"

func TestLowerLevels(t *testing.T) {
	best := supported
	defer func() { supported = best }()
	for supported = portable; supported < best; supported++ {
		agree(t)
	}
}
