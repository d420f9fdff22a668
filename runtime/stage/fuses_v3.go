//go:build amd64.v3

package stage

// Fuses says that the Go compiler may round x*y+z once rather than twice.
const Fuses = true

// FusesUnevenly says that whether it does depends on which operands are in memory.
const FusesUnevenly = true
