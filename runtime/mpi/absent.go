//go:build !(mpi && cgo && linux)

package mpi

import (
	"github.com/makeparallel/makeparallel/runtime/internal/launch"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

func start(stage.Platform, []Traveller) {
	launch.Fail("this program is for engine: mpi, but was built without MPI; build it on Linux with makeparallel build, or with CC=mpicc go build -tags mpi")
}
