package verify

import (
	"io"
	"os"
)

// An input gives each run the same bytes on one descriptor. A file that cannot be written is rewound. Anything else
// is recorded, only as far as some run reads it, so that a script that ignores an open terminal does not wait.
type input struct {
	file  *os.File
	start int64

	record *os.File // nil for a file
	size   int64
	blocks chan []byte // from the one goroutine that reads file; closed at its end
}

func newInput(file *os.File, recordPath string) (*input, error) {
	in := &input{file: file}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && !isWritable(file) {
		in.start, err = file.Seek(0, io.SeekCurrent)
		return in, err
	}
	if in.record, err = os.Create(recordPath); err != nil {
		return nil, err
	}
	in.blocks = make(chan []byte)
	go func() {
		defer close(in.blocks)
		for {
			block := make([]byte, 1<<16)
			n, err := file.Read(block)
			if in.blocks <- block[:n]; err != nil {
				return
			}
		}
	}()
	return in, nil
}

// isWritable tells how a regular file or a pipe was opened. An empty write changes neither.
func isWritable(f *os.File) bool {
	_, err := f.Write(nil)
	return err == nil
}

func (in *input) close() {
	if in.record != nil {
		in.record.Close()
	}
}

// replay returns the input from its start. The caller calls done when the program has ended.
func (in *input) replay() (f *os.File, done func() error, err error) {
	if in.record == nil {
		_, err := in.file.Seek(in.start, io.SeekStart)
		return in.file, func() error { return nil }, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	ended, fed := make(chan struct{}), make(chan error)
	go func() {
		err := in.feed(w, ended)
		w.Close()
		fed <- err
	}()
	return r, func() error {
		close(ended)
		r.Close()
		return <-fed
	}, nil
}

// feed fails only if the recording does: a program is free to stop reading.
func (in *input) feed(w io.Writer, ended <-chan struct{}) error {
	if _, err := io.Copy(w, io.NewSectionReader(in.record, 0, in.size)); err != nil {
		return nil
	}
	for {
		select {
		case <-ended:
			return nil
		case block, ok := <-in.blocks:
			if !ok {
				return nil
			}
			if _, err := in.record.WriteAt(block, in.size); err != nil {
				return err
			}
			in.size += int64(len(block))
			if _, err := w.Write(block); err != nil {
				return nil
			}
		}
	}
}
