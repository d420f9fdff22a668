package library

import (
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Role is what a function means to the transformation, beyond its effects.
type Role string

// Functions that take the next row from a reader, which is their receiver.
const (
	Scan       Role = "scan"
	ReadRecord Role = "read-record"
	ReadString Role = "read-string"
	ReadBytes  Role = "read-bytes"
	ReadLine   Role = "read-line"
	Decode     Role = "decode"
	Next       Role = "next"
)

// Functions that tell of a reader's current row.
const (
	Text  Role = "text"
	Bytes Role = "bytes"
	More  Role = "more"
	Err   Role = "err"
	Index Role = "index"
	Value Role = "value"
)

// Functions on files and readers.
const (
	ReadAll    Role = "read-all"     // reads every record
	ReadRaw    Role = "read-raw"     // reads bytes into a buffer
	Peek       Role = "peek"         // returns a view of a reader's buffer
	Wrap       Role = "wrap"         // makes a reader on another
	Open       Role = "open"         // opens the named file for reading
	Create     Role = "create"       // opens a file for writing, and returns it with an error
	Alter      Role = "alter"        // changes, moves or removes a file by name
	Inspect    Role = "inspect"      // neither reads from a file nor moves in it
	ReadFile   Role = "read-file"    // returns all of the named file, with an error
	FileAhead  Role = "file-ahead"   // does so in prepare, or panics; its second argument is how many times as much is made of it
	InfoAhead  Role = "info-ahead"   // describes a file in prepare, or panics
	Opened     Role = "opened"       // makes a file of what was read ahead
	Folder     Role = "folder"       // returns the file system below a folder
	OpenIn     Role = "open-in"      // is Open in the file system that is its first argument
	ReadFileIn Role = "read-file-in" // likewise
	MakeFolder Role = "make-folder"
	ListTree   Role = "list-tree" // begins to list a tree ahead
	Close      Role = "close"
	Seek       Role = "seek"
	NextMember Role = "next-member" // skips what is left of an archive's member
	Cut        Role = "cut"         // returns what is before and after the first separator in some text, and whether there is one
	Find       Role = "find"        // returns the index of the first separator, or -1
)

// Functions whose work can be divided or avoided.
const (
	Split       Role = "split"
	Fields      Role = "fields"
	Contains    Role = "contains" // reports whether its second argument is an element of its first
	IndexOf     Role = "index-of" // returns its first position there, or -1
	IsError     Role = "is-error"
	Print       Role = "print"        // formats its arguments to standard output
	Fprint      Role = "fprint"       // formats the rest of its arguments to the first
	WriteFile   Role = "write-file"   // writes its argument to its receiver, with no buffer
	Output      Role = "output"       // adds to what its first argument writes, with no promise of when that reaches a file, and calls no method of what lies under that but Write
	Reset       Role = "reset"        // makes its receiver as good as new
	Hash        Role = "hash"         // makes a hash that Reset brings back to this state
	Fan         Role = "fan"          // makes a writer that writes to each of its arguments
	EncodeAhead Role = "encode-ahead" // is the Prepare of some Halves: it returns an encoding, or panics
	SetFormat   Role = "set-format"   // changes how its receiver encodes
	Sequence    Role = "sequence"
	ListAppend  Role = "list-append"
	GroupAppend Role = "group-append"
	GroupGet    Role = "group-get"
)

// Functions that ask whether a context, their first argument, has been cancelled.
const (
	Cancelled Role = "cancelled" // returns nil until it has
	Done      Role = "done"      // returns a channel that is closed when it has
)

// Functions that compare their two arguments, or test their one.
const (
	Later    Role = "later"
	Earlier  Role = "earlier"
	SameTime Role = "same-time"
	IsZero   Role = "is-zero"
	Extreme  Role = "extreme" // returns the greater or the lesser, and is commutative and associative
)

// Sleep is the role of a function that does nothing but let time pass.
const Sleep Role = "sleep"

// Reads reports whether r takes the next row from a reader.
func (r Role) Reads() bool {
	return slices.Contains([]Role{Scan, ReadRecord, ReadString, ReadBytes, ReadLine, Decode, Next}, r)
}

// DescribesAhead returns the function by which prepare has what s returns, if that is a file's description and an error.
func DescribesAhead(s *ir.Stmt) (Name, bool) {
	fn := s.Method
	if ref, ok := s.Callee.(*ir.FuncRef); ok {
		fn = ref.Object
	}
	if fn == nil || !slices.Contains([]string{"os.Stat", "os.Lstat", "(io/fs.DirEntry).Info"}, fn.FullName()) {
		return Name{}, false
	}
	return Name{Files, fn.Name()}, true
}

// Declines reports whether a function of the role declines its row by a panic, and so must run in prepare.
func (r Role) Declines() bool { return r == FileAhead || r == InfoAhead }

// OpensToRead reports whether s opens an os.File by name, and surely only for reading.
func OpensToRead(s *ir.Stmt) bool {
	if role := RoleOf(s); role == Create && len(s.Args) == 3 {
		flags, constant := ir.IntOf(s.Args[1])
		return constant && flags == 0
	} else if role != Open {
		return false
	}
	return s.Callee.(*ir.FuncRef).Object.Pkg().Path() == File.Path
}

// Decompresses reports whether t is a reader that decompresses.
func Decompresses(t types.Type) bool {
	named := ir.NamedOf(t)
	return named != nil && gzipReader.IsType(named)
}

// Compresses reports whether t is a writer whose compressing the runtime can put off.
func Compresses(t types.Type) bool { return t != nil && gzipWriter.IsType(t) }

// BuffersOutput reports whether t is a writer with a buffer, whose writes to a file the runtime can put off.
func BuffersOutput(t types.Type) bool {
	return Passes(t) && !(Name{"encoding/json", "Encoder"}).IsType(t)
}

// Passes reports whether t is a writer that hands all to one other, which the runtime can find.
func Passes(t types.Type) bool {
	return t != nil && slices.ContainsFunc([]Name{{"bufio", "Writer"}, {"encoding/csv", "Writer"}, {"encoding/json", "Encoder"}}, func(n Name) bool { return n.IsType(t) })
}

// OnlyAdds reports whether all that f does outside the program is to add to an output.
func (f *Func) OnlyAdds() bool {
	return f != nil && (slices.Contains([]Role{Print, Fprint, WriteFile, Output}, f.Role) || f.May(Logs) && !f.May(Opaque))
}

// Unpacks reports whether s makes a reader that decodes its input, and so may find it damaged: gzip's, or any other.
func Unpacks(s *ir.Stmt) bool {
	if RoleOf(s) != Wrap {
		return false
	}
	return !Of(s).Standard || strings.HasPrefix(s.Callee.(*ir.FuncRef).Object.Pkg().Path(), "compress/") ||
		strings.HasPrefix(s.Callee.(*ir.FuncRef).Object.Pkg().Path(), "archive/")
}

// Tees reports whether s makes a reader that writes all that it reads to its second operand.
func Tees(s *ir.Stmt) bool {
	return RoleOf(s) == Wrap && Name{"io", "TeeReader"}.Names(s.Callee.(*ir.FuncRef).Object)
}

// Buffers reports whether s makes a reader that only buffers, or cuts into rows, the bytes of another.
func Buffers(s *ir.Stmt) bool {
	return RoleOf(s) == Wrap && slices.Contains([]string{"bufio", "encoding/csv", "encoding/json"}, s.Callee.(*ir.FuncRef).Object.Pkg().Path())
}

// CostOf returns what a call that takes a row costs.
func CostOf(role Role) float64 {
	cost := 0.0
	for _, f := range table.lines {
		if f.Role == role {
			cost = max(cost, f.Cost)
		}
	}
	return cost
}

// Faster returns the runtime's exact and faster equivalent of a function, if it has one.
func Faster(ref *ir.FuncRef) (Name, bool) {
	if (Name{"slices", "Sort"}).Names(ref.Object) {
		if basic, ok := ref.TypeArgs[1].Underlying().(*types.Basic); ok {
			same := map[types.BasicKind]string{types.Float64: "Float64s", types.Int: "Ints", types.Int64: "Ints"}
			if f := table.lines[lineKey{"sort", "", same[basic.Kind()]}]; f != nil {
				return f.Fast, true
			}
		}
	}
	if f := Describe(ref.Object, ref.Version); f != nil {
		return f.Fast, f.Fast != Name{}
	}
	return Name{}, false
}

// Functions that a vector kernel may stand for, and the runtime's for dense sums, exact sums and tasks.
const (
	Absolute Role = "absolute"
	Power    Role = "power"
	Root     Role = "root"
	AddRow   Role = "add-row"
	AddTerm  Role = "add-term"
	Task     Role = "task"
)

// Calls returns the only methods that f calls on the script's values that it uses, or nil if it may call any.
func (f *Func) Calls() []string {
	if f.Role.Reads() || f.Role == ReadAll || f.Role == ReadRaw || f.Role == Peek || f.Role == More || f.Role == Wrap {
		return []string{"Read", "ReadByte", "Transform"}
	} else if f.Role == NextMember {
		return []string{"Read", "Seek"}
	} else if f.Role == Close {
		return []string{"Close", "Write", "Flush"}
	}
	return nil
}
