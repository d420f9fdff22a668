package simd

import (
	"fmt"
	"testing"
)

func BenchmarkLowerLevels(b *testing.B) {
	best := supported
	defer func() { supported = best }()
	for supported = portable; supported < best; supported++ {
		b.Run(fmt.Sprint("sparse/", supported), BenchmarkSparse)
		b.Run(fmt.Sprint("dense/", supported), BenchmarkDense)
	}
}

func TestLowerLevels(t *testing.T) {
	best := supported
	defer func() { supported = best }()
	for supported = portable; supported < best; supported++ {
		agree(t)
	}
}
