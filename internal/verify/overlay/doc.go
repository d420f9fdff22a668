// Package overlay gives one running program a private view of the file system. It takes the program's
// file operations, with the arguments of Linux's system calls, and gives the results that the kernel would.
// Reads fall through to the user's files; nothing is ever written outside the store, a folder of its own.
//
// The view is a tree of nodes, in memory, that grows as names are looked up. A node stands for a file and not for
// a name, so hard links stay linked. Each folder's node lists the names that the program has bound or removed, and any
// other name is looked up in the user's folder, so what other processes do there is seen and never undone.
//
// Only bytes need room. Renaming, linking, removing and changing attributes touch nodes alone, and a
// file's bytes are copied to the store when it is first opened for writing. Files in the store are all the
// user's own, so the overlay makes the kernel's permission checks itself: what would fail for real fails here.
package overlay

// A Change is a path that the program left other than it found it.
type Change struct {
	Path    string
	State   string // such as "removed" or "a file with mode 0644"
	Content string // the file in the store that holds its bytes, if the program could write them
}

// An Unsupported error says what the program was about to do that has no private form.
// It completes the sentence "the program was about to".
type Unsupported string

func (u Unsupported) Error() string { return string(u) }
