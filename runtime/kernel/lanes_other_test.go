//go:build !amd64

package kernel

func eachLevel[T any](t T, f func(T)) { f(t) }
