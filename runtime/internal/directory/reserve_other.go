//go:build !linux

package directory

// Reserve returns a slice whose elements are never to be touched.
func Reserve[T any](n int) []T { return make([]T, n) }
