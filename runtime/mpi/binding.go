//go:build mpi && cgo && linux

package mpi

// MPI's handles are macros, of a different type in each library, so they stay in C.
// An error in any call ends the job, which is MPI's default.

/*
#include <mpi.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// On one host, Open MPI needs only shared memory, and would spend 0.2 s on looking for networks.
static void choose_transport(void) {
	const char *all = getenv("OMPI_COMM_WORLD_SIZE"), *here = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
	if (all && here && strcmp(all, here) == 0 && !getenv("OMPI_MCA_pml") && !getenv("OMPI_MCA_btl") && !getenv("OMPI_MCA_mtl")) {
		setenv("OMPI_MCA_pml", "ob1", 0);
		setenv("OMPI_MCA_btl", "^tcp,uct,ofi,openib,usnic", 0);
	}
}

// The library's last words to its launcher are two small writes, and the second would wait 40 ms for the first to be acknowledged.
// This tries the descriptors that it has just opened, and fails on those that are not TCP.
static void hasten_sockets(int first) {
	int on = 1, fd;
	for (fd = first; 0 <= fd && fd < first + 32; fd++) setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

// Go turns a fault into a panic, which in prepare only declines a row. Transports such
// as UCX put in handlers of their own, which end the process, so Go's are put back.
static void begin(int *rank, int *size) {
	enum { count = 7 };
	const int signals[count] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGURG, SIGPIPE};
	struct sigaction handlers[count];
	stack_t stack;
	int provided, unused, i;
	for (i = 0; i < count; i++) sigaction(signals[i], NULL, &handlers[i]);
	sigaltstack(NULL, &stack);
	// A poll that yields would wait out a worker's whole time slice.
	setenv("OMPI_MCA_mpi_yield_when_idle", "0", 0);
	choose_transport();
	close(unused = dup(2));
	MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
	hasten_sockets(unused);
	sigaltstack(&stack, NULL);
	for (i = 0; i < count; i++) sigaction(signals[i], &handlers[i], NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, rank);
	MPI_Comm_size(MPI_COMM_WORLD, size);
}

static MPI_Request *slot(void) { return malloc(sizeof(MPI_Request)); }

static void *send_to(void *data, int size, int rank, int tag) {
	MPI_Request *r = slot();
	MPI_Isend(data, size, MPI_BYTE, rank, tag, MPI_COMM_WORLD, r);
	return r;
}

static void *receive_from(void *data, int size, int rank, int tag) {
	MPI_Request *r = slot();
	MPI_Irecv(data, size, MPI_BYTE, rank, tag, MPI_COMM_WORLD, r);
	return r;
}

static void *gather_all(void *mine, void *all, int size) {
	MPI_Request *r = slot();
	MPI_Iallgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, MPI_COMM_WORLD, r);
	return r;
}

static void *broadcast_from_0(void *data, int size) {
	MPI_Request *r = slot();
	MPI_Ibcast(data, size, MPI_BYTE, 0, MPI_COMM_WORLD, r);
	return r;
}

static void *barrier(void) {
	MPI_Request *r = slot();
	MPI_Ibarrier(MPI_COMM_WORLD, r);
	return r;
}

static int finished(void *r) {
	int done;
	MPI_Test(r, &done, MPI_STATUS_IGNORE);
	if (done) free(r);
	return done;
}

// A probe may only fetch what the next one finds, so there are two.
static int take(void *data, int size, int tag) {
	int found;
	MPI_Status status;
	MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status);
	if (!found) MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status);
	if (!found) return -1;
	MPI_Recv(data, size, MPI_BYTE, status.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	return status.MPI_SOURCE;
}
*/
import "C"

import (
	"encoding/binary"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// All of these are called on the main thread, to which Go locks initialisers.

func begin() (rank, size int) {
	var r, n C.int
	C.begin(&r, &n)
	return int(r), int(n)
}

func finalize() { C.MPI_Finalize() }

// nap sleeps for at most d, unless the bell has been rung. Go's own sleeps last at least
// a millisecond, and an ordinary system call would wake its scheduler's threads each time.
func nap(bell *atomic.Uint32, d time.Duration) {
	t := syscall.NsecToTimespec(int64(d))
	_, _, _ = syscall.RawSyscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(bell)), futexWait, 0, uintptr(unsafe.Pointer(&t)), 0, 0) // A signal only shortens it.
}

// ring ends a nap, from any thread.
func ring(bell *atomic.Uint32) {
	if bell.Swap(1) == 0 {
		_, _, _ = syscall.RawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(bell)), futexWake, 1) // The nap ends soon anyway.
	}
}

const futexWait, futexWake = 128, 129 // within one process

// A transfer is the requests that move one buffer.
type transfer struct {
	requests []unsafe.Pointer
	pinner   runtime.Pinner
}

// pieceSize keeps counts within MPI's 32 bits.
const pieceSize = 256 << 20

func (t *transfer) pieces(data []byte, post func(p unsafe.Pointer, size C.int) unsafe.Pointer) {
	for at := 0; at < len(data); at += pieceSize {
		t.pinner.Pin(&data[at])
		t.requests = append(t.requests, post(unsafe.Pointer(&data[at]), C.int(min(pieceSize, len(data)-at))))
	}
}

func (t *transfer) send(data []byte, rank, tag int) {
	t.pieces(data, func(p unsafe.Pointer, size C.int) unsafe.Pointer { return C.send_to(p, size, C.int(rank), C.int(tag)) })
}

func (t *transfer) receive(data []byte, rank, tag int) {
	t.pieces(data, func(p unsafe.Pointer, size C.int) unsafe.Pointer {
		return C.receive_from(p, size, C.int(rank), C.int(tag))
	})
}

func (t *transfer) barrier() { t.requests = append(t.requests, C.barrier()) }

// done makes progress, and reports whether the buffer is free again.
func (t *transfer) done() bool {
	for len(t.requests) > 0 && C.finished(t.requests[0]) != 0 {
		t.requests = t.requests[1:]
	}
	if len(t.requests) > 0 {
		return false
	}
	t.pinner.Unpin()
	return true
}

func (t *transfer) wait() {
	for !t.done() {
		nap(new(atomic.Uint32), shortestNap)
	}
}

// take receives a short message if one has arrived, and returns its sender or -1.
func take(data []byte, tag int) int {
	return int(C.take(unsafe.Pointer(&data[0]), C.int(len(data)), C.int(tag)))
}

// gatherAll returns every rank's value of a type that holds no pointers.
func gatherAll[T any](mine T, size int) []T {
	all := make([]T, size)
	var t transfer
	t.pinner.Pin(&mine)
	t.pinner.Pin(&all[0])
	t.requests = append(t.requests, C.gather_all(unsafe.Pointer(&mine), unsafe.Pointer(&all[0]), C.int(unsafe.Sizeof(mine))))
	t.wait()
	return all
}

// broadcast returns rank 0's data.
func broadcast(data []byte) []byte {
	fill := func(b []byte) []byte {
		var t transfer
		t.pieces(b, func(p unsafe.Pointer, size C.int) unsafe.Pointer { return C.broadcast_from_0(p, size) })
		t.wait()
		return b
	}
	all := make([]byte, binary.LittleEndian.Uint64(fill(binary.LittleEndian.AppendUint64(nil, uint64(len(data))))))
	copy(all, data)
	return fill(all)
}
