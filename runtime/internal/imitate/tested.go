//go:build !go1.28 && !untestedgo

package imitate

// Allowed says that the imitations were tested against this version of Go.
const Allowed = true
