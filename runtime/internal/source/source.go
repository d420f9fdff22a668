// Package source is the contract between a stage and the packages that extend
// it: sources, which cut the input into chunks, and pieces, which carry
// prepared rows to the script's state.
//
// The script's reader is the only record of progress. Before a stage uses a
// prepared chunk it asks where the reader stands in it ([Chunk.Locate]), and
// after committing rows it moves the reader over them ([Chunk.Advance]). That
// one question verifies a guessed record start, and also finds the place again
// after the script's own loop has read any amount.
package source

// A Source cuts what the script has not yet read into chunks, whose rows are
// reached through a cursor of type C. Its methods are called only on the
// script's goroutine, and none may block. There is no Close: a source that is
// no longer used must become garbage.
type Source[C any] interface {
	// Extent describes the input ahead of the script's reader. It must be
	// cheap, and must not start reading ahead: a stage over a tiny input
	// calls nothing else.
	Extent() Extent

	// Position says where the script's reader stands, on the scale of
	// [Chunk.Start]. It is called only after a Claim has succeeded.
	Position() int64

	// Claim returns a chunk of about size units (at least 1) that follows the
	// previous claim, or begins at the script's reader if that is further on.
	// The chunk is nil unless the status is Claimed. After returning Pending
	// the source must call wake, from any goroutine, once it is worth asking
	// again; needless calls are harmless.
	Claim(size int, wake func()) (Chunk[C], Status)

	// Restart forgets all claims, so that the next begins at the script's
	// reader. It is called before the first Claim, and before claiming again
	// after Exhausted or Lost. No earlier chunk is located or advanced over
	// afterwards, but one may still be loading, and be released later.
	Restart()
}

// A Resting source may have to stop reading ahead while the script's own code runs.
type Resting interface {
	// Rest is called at the end of each commit. The next Claim ends the rest.
	Rest()
}

// An Interrupting source may have to end its stage from within the script's own code, even in an ordered commit.
type Interrupting interface {
	// OnInterrupt gives it the function to call, on the script's goroutine. That leaves the reader just after the current row.
	OnInterrupt(interrupt func())
}

// A Weighed source is one whose unit is Weight.
type Weighed interface {
	// Fit returns how many of the script's next rows, up to most, fit a weight.
	Fit(weight int64, most int) int
}

// An Extent says how much input is left and how it is measured.
type Extent struct {
	Unit      Unit
	Remaining int64 // in units; negative if unknown, as for a pipe
}

// A Unit is what the sizes of a source's chunks count.
type Unit uint8

const (
	Bytes  Unit = iota
	Rows        // rows of much the same cost
	Weight      // the summed sizes of uneven rows; the largest chunks start first
)

// A Status is the outcome of [Source.Claim].
type Status uint8

const (
	// Claimed comes with a chunk.
	Claimed Status = iota
	// Pending means that no whole row has arrived yet. The stage commits what
	// it has, then waits for wake.
	Pending
	// Exhausted means the end of the input, an error, or anything else that is
	// best left to the script. The stage commits what it has and returns.
	Exhausted
)

// A Chunk is a run of rows, numbered from 0, declined ones included. It may
// have none. Calls on one chunk never overlap, but Locate, Advance and Release
// are the only ones sure to run on the script's goroutine. The others may run on
// any worker, beside other chunks and beside the script's own use (or closing)
// of its reader.
type Chunk[C any] interface {
	// Size is the chunk's length in the source's units, and Memory the number
	// of bytes that it holds once loaded. Estimates will do. Both are called
	// straight after Claim, and Memory again after Finish.
	Size() int
	Memory() int

	// Load reads the chunk if need be, and returns a cursor before row 0. It
	// is called again after Recut, or when prepare was interrupted. The cursor
	// adds the rows that it skips to declined. A failed read is reported
	// later, by Locate.
	Load(declined *Declines) *C

	// Start is the position of a reader that would read row 0 next. It is
	// called after Load. A false mismatch costs only time.
	Start() int64

	// Row is the cursor's current row, or -1 before the first.
	Row() int

	// Finish returns the number of rows in the chunk. The cursor is usually at
	// its end, but if prepare gave up it is not.
	Finish() int

	// Rest returns a new chunk for the rows from row on, where 0 < row < Finish().
	// It is located after this one and before the next claim, and either of the
	// two may be released first. This one is loaded again only after Recut.
	Rest(row int) Chunk[C]

	// Locate says where the script's reader stands in this finished chunk. The
	// row counts only with Inside. It is called for chunks in the order
	// claimed, and again each time the script has used its reader, so it should
	// not scan the whole chunk on each call.
	Locate() (row int, place Place)

	// Advance moves the script's reader, which stands at the start of row from,
	// to the start of row to, as if the script had read the rows between. It
	// has from < to <= Finish(), and none of those rows was declined.
	Advance(from, to int)

	// Release is the last call: no view of the chunk is in use, and its memory
	// may be reused. An abandoned stage does not release its chunks.
	Release()
}

// A Bulky chunk needs more memory while it is being prepared, and then frees
// it. Only as many run at once as fit the budget, though one always may.
type Bulky interface {
	// Bulk is that memory in bytes. It is called straight after Claim.
	Bulk() int
}

// A Rereading cursor can go over other parts of its input, while it stands at a row. It also has Next() bool.
type Rereading[C any] interface {
	// Offset returns the position of the current row, and the size of the input. That is 0 if it cannot be read again.
	Offset() (at, size int64)
	// Reread visits a cursor before the rows that start from one position up to another, as far as those can be guessed.
	// It may be called on many goroutines at once.
	Reread(from, to int64, visit func(*C))
}

// A Previewing cursor can go over its chunk before prepare does.
type Previewing[C any] interface {
	// Preview visits another cursor, which stands before the first row, or where this one does.
	Preview(visit func(*C))
}

// A Place is the outcome of [Chunk.Locate].
type Place uint8

const (
	// Inside means exactly at the start of one of the chunk's rows.
	Inside Place = iota
	// Beyond means that the chunk has nothing more for the reader.
	Beyond
	// Recut means that the chunk's rows do not line up with the reader, as
	// after a wrong guess, and that the chunk has now moved its start to the
	// reader. The stage loads and prepares it again; unless the reader has
	// moved, Locate must not then say Recut again.
	Recut
	// Lost means that this chunk and all later ones are useless, as after a
	// failed read. The script reads the next row, and the source is restarted.
	Lost
)

// Declines lists the rows of a chunk that the script's own loop must run.
type Declines struct {
	Rows []int // in any order; the stage sorts them
}

// Add declines a row.
func (d *Declines) Add(row int) {
	if n := len(d.Rows); n == 0 || d.Rows[n-1] != row {
		d.Rows = append(d.Rows, row)
	}
}
