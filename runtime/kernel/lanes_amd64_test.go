package kernel

// eachLevel runs f with each set of instructions that this processor has.
func eachLevel[T interface{ Run(string, func(T)) bool }](t T, f func(T)) {
	defer func(avx2, avx512 bool) { hasAVX2, hasAVX512 = avx2, avx512 }(hasAVX2, hasAVX512)
	if hasAVX512 {
		t.Run("avx512", f)
	}
	if hasAVX512 = false; hasAVX2 {
		t.Run("avx2", f)
	}
	hasAVX2 = false
	t.Run("portable", f)
}
