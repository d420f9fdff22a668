// Package mpi is the engine for clusters. Generated code calls it, and only if
// the platform description says engine: mpi.
//
// It needs Linux, cgo and the build tag mpi, which makeparallel build supplies. By hand:
//
//	CC=mpicc go build -tags mpi
//
// Every rank starts the same executable. The other ranks serve stages from
// within [Start], so they reach none of the script's initialisers. The script runs
// in one more process of that executable, whose messages rank 0 passes to and from
// MPI. However the script ends, rank 0 thus outlives it, and can end the job in good
// order. Package launch says who starts which process.
package mpi

import (
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// A Traveller is a stage or a source that other ranks can run. Go orders
// initialisers by what they mention, but does not look through an interface, so
// mentioning a traveller causes none of the script's variables to be set first.
type Traveller interface {
	Guest() *stage.Guest
}

// Start must be the script's first initialiser. It returns, with true, only in
// the process that runs the script.
func Start(p stage.Platform, travellers ...Traveller) bool {
	if !started {
		started = true
		start(p, travellers)
	}
	return true
}

var started bool
