//go:build mpi && cgo && linux

package mpi

// Each rank opens a file by itself, and writes independently. A collective call would make every rank wait for the slowest,
// and package outlet has already gathered whole stripes, which is what such a call is for. Errors in files are returned, by default.

/*
#include <mpi.h>
#include <stdlib.h>

static void *open_file(const char *path) {
	MPI_File *f = malloc(sizeof(MPI_File));
	if (f != NULL && MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_WRONLY, MPI_INFO_NULL, f) == MPI_SUCCESS) return f;
	free(f);
	return NULL;
}

static int write_file(void *f, long long at, void *data, int size) {
	MPI_Status status;
	int count;
	return MPI_File_write_at(*(MPI_File *)f, at, data, size, MPI_BYTE, &status) == MPI_SUCCESS &&
		MPI_Get_count(&status, MPI_BYTE, &count) == MPI_SUCCESS && count == size;
}

static void close_file(void *f) {
	MPI_File_close(f);
	free(f);
}
*/
import "C"

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
)

// A file is written through MPI-IO. Any goroutine may use it, as the pump makes the calls.
type file struct {
	pump   *pump
	handle unsafe.Pointer // nil once it is closed
}

// open returns nil if the library cannot write to the path.
func (p *pump) open(path string) outlet.File {
	f, name := &file{pump: p}, C.CString(path)
	defer C.free(unsafe.Pointer(name))
	p.do(func() {
		if f.handle = C.open_file(name); f.handle != nil {
			p.files = append(p.files, f)
		}
	})
	if f.handle == nil {
		return nil
	}
	return f
}

var errUnwritten = errors.New("MPI-IO could not write")

func (f *file) WriteAt(data []byte, at int64) (n int, err error) {
	f.pump.do(func() {
		for piece := range slices.Chunk(data, pieceSize) {
			if f.handle == nil || C.write_file(f.handle, C.longlong(at+int64(n)), unsafe.Pointer(&piece[0]), C.int(len(piece))) == 0 {
				err = errUnwritten
				return
			}
			n += len(piece)
		}
	})
	return n, err
}

func (f *file) Close() { f.pump.do(f.close) }

func (f *file) close() {
	if f.handle != nil {
		C.close_file(f.handle)
		f.handle, f.pump.files = nil, slices.DeleteFunc(f.pump.files, func(open *file) bool { return open == f })
	}
}
