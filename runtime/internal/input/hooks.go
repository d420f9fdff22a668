package input

import "io"

// Packages scan and gzip need each other's help but not each other's code, so
// each sets a hook here when it is initialised.
var (
	// Expect takes a hint that the script will open these files in this order.
	Expect = func(paths []string) {}

	// Beneath looks through the buffers around an input. It returns the
	// input, or nil if that cannot be reached, and what the buffers hold.
	Beneath = func(r io.Reader) (under io.Reader, unread []byte) { return r, nil }

	// ProducerOf returns the Producer that a reader has, or nil.
	ProducerOf = func(r io.Reader) Producer { return nil }
)
