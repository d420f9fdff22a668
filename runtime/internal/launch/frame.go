package launch

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"
)

// Frames carry bytes over a launcher's standard streams, so that any that it
// repeats, drops or changes are found out:
//
//	mark, kind, serial number (4), length (4), body, checksum (4), newline
//
// The newline is for launchers that hold back part of a line.
const (
	frameMark = "\x00makeparallel\x00"
	frameHead = len(frameMark) + 1 + 4 + 4
	frameTail = 4 + 1
	frameMost = 16 << 20 // more than any command line and environment
)

// A frameKind says what a frame's body is.
type frameKind byte

const (
	// From the front to rank 0.
	invitationFrame frameKind = iota
	inputFrame                // standard input; empty at its end

	// From rank 0 to the front.
	farFrame    // rank 0 cannot reach the front's socket
	takenFrame  // one input frame has gone to the script
	outputFrame // standard output
	errorFrame  // standard error
	statusFrame // the script has ended, with the status in the one byte
)

var errDamaged = errors.New("the launcher repeated, dropped or changed some bytes")

// A frameWriter may be used by several goroutines.
type frameWriter struct {
	mu     sync.Mutex
	to     io.Writer
	serial uint32
	frame  []byte
}

func (w *frameWriter) write(kind frameKind, body []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	f := append(append(w.frame[:0], frameMark...), byte(kind))
	f = binary.LittleEndian.AppendUint32(f, w.serial)
	f = append(binary.LittleEndian.AppendUint32(f, uint32(len(body))), body...)
	w.frame = append(binary.LittleEndian.AppendUint32(f, crc32.ChecksumIEEE(f)), '\n')
	w.serial++
	_, err := w.to.Write(w.frame)
	return err
}

type frameReader struct {
	from   *bufio.Reader
	stray  io.Writer // takes what comes between frames, which is the launcher's own
	serial uint32
}

// read returns the next frame, or io.EOF where another might have begun.
func (r *frameReader) read() (frameKind, []byte, error) {
	if err := r.seek(); err != nil {
		return 0, nil, err
	}
	f := make([]byte, frameHead)
	if _, err := io.ReadFull(r.from, f); err != nil {
		return 0, nil, errDamaged
	}
	serial, size := binary.LittleEndian.Uint32(f[frameHead-8:]), binary.LittleEndian.Uint32(f[frameHead-4:])
	if serial != r.serial || size > frameMost {
		return 0, nil, errDamaged
	}
	end := frameHead + int(size)
	f = append(f, make([]byte, size+frameTail)...)
	if _, err := io.ReadFull(r.from, f[frameHead:]); err != nil || binary.LittleEndian.Uint32(f[end:]) != crc32.ChecksumIEEE(f[:end]) {
		return 0, nil, errDamaged
	}
	r.serial++
	return frameKind(f[len(frameMark)]), f[frameHead:end], nil
}

// seek passes on what comes before the next mark.
func (r *frameReader) seek() error {
	for {
		if _, err := r.from.Peek(1); err != nil {
			return err
		}
		waiting, _ := r.from.Peek(r.from.Buffered())
		n := bytes.IndexByte(waiting, frameMark[0])
		if n < 0 {
			n = len(waiting)
		} else if n == 0 {
			if next, _ := r.from.Peek(len(frameMark)); string(next) == frameMark {
				return nil
			}
			n = 1
		}
		_, _ = io.CopyN(r.stray, r.from, int64(n)) // Nothing depends on these bytes.
	}
}
