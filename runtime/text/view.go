package text

import "unsafe"

// View returns b as a string without copying it. The bytes must not change while the string is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Through returns how many columns must be located for the given ones, counted from 0, to be among them.
func Through(columns ...int) int {
	n := 0
	for _, column := range columns {
		n = max(n, min(column, 1<<20)+1)
	}
	return n
}
