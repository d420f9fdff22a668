package chunk

// A Producer reads the rows of a described source.
type Producer[T any] interface {
	// Read converts every row, passing each block of rows to work. It is called
	// at most once, from any goroutine. At the first error in input order it
	// ends the process with a message.
	Read(work Work[T])
}

// Work takes a block of converted rows in two steps. The call itself may be
// made on any goroutine, in any order, beside other calls; rows is valid only
// until it returns, though the strings and pointers in it are kept. The function
// that it returns is then called for each block that counts, one at a time and
// in input order. That step is cheap, but may wait for a slow consumer.
//
// A producer with one thread just calls work(rows)().
type Work[T any] func(rows []T) (commit func())

// A PartedProducer can also read each of its files alone, and more than once.
// Either Read or the other methods are used, never both.
type PartedProducer[T any] interface {
	Producer[T]

	// Parts returns the number of files, or 0 if one of them cannot be read twice.
	Parts() int

	// Name returns the path of a file, for messages.
	Name(part int) string

	// ReadPart is Read for one file, except that it stops at an error and
	// reports false. Different files are read side by side.
	ReadPart(part int, work Work[T]) (ok bool)

	// CheckPart ends the process if the last ReadPart of this file failed, or if
	// the file breaks the description's split_by promise, given the files before
	// it. It is called for each file in order after its first reading, and for
	// any file whose later reading failed.
	CheckPart(part int)
}
