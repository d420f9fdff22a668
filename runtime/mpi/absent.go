//go:build !(mpi && cgo && unix)

package mpi

import "github.com/makeparallel/makeparallel/runtime/stage"

func start(stage.Platform, []Traveller) {
	fail("this program is for engine: mpi, but was built without MPI; build it with makeparallel build, or with CC=mpicc go build -tags mpi")
}
