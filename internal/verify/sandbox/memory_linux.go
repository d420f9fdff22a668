//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/makeparallel/makeparallel/internal/verify/overlay"
)

// arguments are those of a system call.
type arguments [6]uint64

// An operands value reads and writes what a call's arguments point to. Its methods take arguments' indices.
// After a failure they do nothing and every path is empty, so the call fails with no effect, and err says why.
type operands struct {
	arguments
	thread int
	err    error
}

func (o *operands) int(i int) int { return int(int32(o.arguments[i])) }

func (o *operands) transfer(move func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), address uint64, data []byte) {
	if o.err != nil || len(data) == 0 {
		return
	}
	size, err := move(o.thread, []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	if err == unix.EFAULT || err == nil && size < len(data) {
		o.err = unix.EFAULT
	} else if err != nil {
		o.err = fmt.Errorf("reaching the program's memory: %w", err)
	}
}

func (o *operands) read(i int, data []byte) { o.transfer(unix.ProcessVMReadv, o.arguments[i], data) }

func (o *operands) write(i int, data []byte) error {
	o.transfer(unix.ProcessVMWritev, o.arguments[i], data)
	return o.err
}

// text reads a C string, in aligned pieces since the page after its end may not be mapped.
func (o *operands) text(i int) string {
	const piece = 256
	var text []byte
	for address := o.arguments[i]; o.err == nil; {
		next := make([]byte, piece-address%piece)
		o.transfer(unix.ProcessVMReadv, address, next)
		before, _, ends := bytes.Cut(next, []byte{0})
		if text = append(text, before...); len(text) >= unix.PathMax {
			o.err = unix.ENAMETOOLONG
		} else if ends {
			break
		}
		address += uint64(len(next))
	}
	if o.err != nil {
		return "" // which names no file, so nothing is done
	}
	return string(text)
}

// at reads a folder's descriptor and the path after it.
func (o *operands) at(i, flags int) overlay.At {
	if flags&unix.AT_EMPTY_PATH != 0 && o.arguments[i+1] == 0 {
		return o.descriptor(i)
	}
	at := overlay.At{Dir: o.int(i), Path: o.text(i + 1)}
	if o.err == nil {
		at.Flags = flags
	}
	return at
}

func (o *operands) path(i, flags int) overlay.At {
	return overlay.At{Dir: unix.AT_FDCWD, Path: o.text(i), Flags: flags}
}

func (o *operands) descriptor(i int) overlay.At {
	return overlay.At{Dir: o.int(i), Flags: unix.AT_EMPTY_PATH}
}

// bytesOf returns the memory of one of the kernel's structures.
func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}
