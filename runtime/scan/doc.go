// Package scan lets a stage read the rows of the standard library's readers ahead,
// on every core.
//
// The script keeps the standard reader, which gives it every row that it reads
// itself, so errors, limits and odd input need no imitation. When a stage opens,
// a tape is put between that reader and its input. Until the stage claims a
// chunk, the tape only passes reads on.
//
// After that, workers cut chunks of the input into rows with a cursor. A
// cursor gives only rows that the standard reader would give with no error,
// and declines the rest. A chunk starts at a guess, the first line end in its
// range, and counts only from where the script's reader turns out to stand.
//
// To move a reader over committed rows, its buffer is dropped and the standard
// reader is made to read the last of them again. That leaves Text, FieldPos,
// UnreadByte and a reused record just as the script would have.
//
// What reading ahead cannot keep is how much has been buffered: the result of
// Buffered, the size of a Read, and the offset of a file that is left early.
package scan

import (
	"github.com/makeparallel/makeparallel/runtime/internal/input"
)

// Expect hints that the script will open these files in this order, so that
// compressed ones can be unpacked side by side. It never changes a result.
func Expect(paths []string) { input.Expect(paths) }
