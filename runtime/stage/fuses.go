//go:build !amd64

package stage

import "github.com/makeparallel/makeparallel/runtime/internal/imitate"

// Fuses says that the Go compiler may round x*y+z once rather than twice.
const Fuses = true

// FusesUnevenly says that whether it does depends on which operands are in memory.
// A compiler that has not been tested is taken to do so.
const FusesUnevenly = !imitate.Allowed
