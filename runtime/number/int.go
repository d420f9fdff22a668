package number

import (
	"strconv"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// Atoi is [strconv.Atoi].
func Atoi(s string) (int, error) {
	if !imitate.Allowed {
		return strconv.Atoi(s)
	}
	if uint(len(s)-1) < 8 && word.Within(s, 8) {
		digits, minus := align(word.At(s, 0), len(s))
		if others(digits) == 0 && uint64(len(s)) > minus {
			return int(value(digits) ^ -minus + minus), nil
		}
	}
	if n, ok := longInt(s); ok && int64(int(n)) == n {
		return int(n), nil
	}
	return strconv.Atoi(s)
}

// ParseInt is [strconv.ParseInt].
func ParseInt(s string, base, bitSize int) (int64, error) {
	if !imitate.Allowed || base != 10 {
		return strconv.ParseInt(s, base, bitSize)
	}
	if uint(len(s)-1) < 8 && word.Within(s, 8) && holdsEightDigits(bitSize) {
		digits, minus := align(word.At(s, 0), len(s))
		if others(digits) == 0 && uint64(len(s)) > minus {
			return int64(value(digits) ^ -minus + minus), nil
		}
	}
	if n, ok := longInt(s); ok {
		if spare, ok := spareBits(bitSize); ok && n<<spare>>spare == n {
			return n, nil
		}
	}
	return strconv.ParseInt(s, base, bitSize)
}

// ParseUint is [strconv.ParseUint].
func ParseUint(s string, base, bitSize int) (uint64, error) {
	if imitate.Allowed && base == 10 && uint(len(s)-1) < maxDigits {
		n, length := extend(0, s)
		if spare, ok := spareBits(bitSize); ok && length == len(s) && n<<spare>>spare == n {
			return n, nil
		}
	}
	return strconv.ParseUint(s, base, bitSize)
}

func holdsEightDigits(bitSize int) bool {
	return bitSize == 64 || bitSize == 32 || bitSize == 0
}

// spareBits returns how many of 64 bits a usual bitSize leaves unused.
func spareBits(bitSize int) (uint, bool) {
	if bitSize == 0 {
		bitSize = strconv.IntSize
	}
	return uint(64 - bitSize), 8 <= bitSize && bitSize <= 64
}

// longInt converts an optional minus sign and up to 18 digits.
func longInt(s string) (int64, bool) {
	if s == "" {
		return 0, false
	}
	minus := one(s[0] == '-')
	s = s[minus:]
	if uint(len(s)-1) >= maxDigits-1 {
		return 0, false
	}
	n, length := extend(0, s)
	return int64(n ^ -minus + minus), length == len(s)
}
