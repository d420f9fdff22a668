package library

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// This file says what of the libraries can be used in another process of a cluster job, with copies of its values.

// portable matches the standard packages whose results depend on no address, and on no seed of the process.
var portable = regexp.MustCompile(`^(bufio|bytes|cmp|errors|fmt|html|io|iter|maps|path|path/filepath|slices|sort|strconv|strings|time|` +
	`net/(url|netip|mail)|hash(/(adler32|crc32|crc64|fnv))?|crypto/(md5|sha1|sha256|sha512|sha3|hmac)|text/(scanner|tabwriter)|` +
	`(archive|compress|container|encoding|math|regexp|unicode)(/.*)?)$`)

// Portable reports whether a library's function or variable is the same in every process.
func Portable(object types.Object) bool {
	if fn, ok := object.(*types.Func); ok {
		if spec := Describe(fn, ""); spec != nil && spec.May(World|Hidden|Stdin) {
			return false
		}
	}
	return portable.MatchString(object.Pkg().Path())
}

var readsFiles = regexp.MustCompile(`^(os\.(Open|ReadFile|ReadDir|Stat|IsNotExist|Err.*)|\(\*os\.File\)\.(Read|ReadAt|Seek|Stat|Close|Name)|` +
	`path/filepath\.(Glob|Abs|EvalSymlinks|Walk|WalkDir)|\(io/fs\..*)$`)

// OnlyReadsFiles reports whether a function or variable needs no more of its process than the same files and working folder.
func OnlyReadsFiles(object types.Object) bool { return readsFiles.MatchString(FullName(object)) }

// FullName returns the name of a function or a package's variable, with its package's path.
func FullName(object types.Object) string {
	if fn, ok := object.(*types.Func); ok {
		return fn.FullName()
	}
	return object.Pkg().Path() + "." + object.Name()
}

var calledByPortable = regexp.MustCompile(`^(String|GoString|Error|Format|Scan|Unwrap|Is|As|IsZero|Len|Less|Swap|Push|Pop|Close|Seek|Flush|` +
	`Int63|Uint64|Seed|Sum|Reset|Size|BlockSize|Token|(Marshal|Unmarshal|Append|Read|Unread|Write|Gob|Put|Uint).*)$`)

// CalledByPortable reports whether the portable packages may call a method of that name on what they are given.
func CalledByPortable(method string) bool { return calledByPortable.MatchString(method) }

var copyable = []Name{
	Time, Location, {"regexp", "Regexp"}, {"math/big", "Int"}, {"math/big", "Rat"}, {"math/big", "Float"},
	{Runtime + "kernel", "Matrix"}, {Runtime + "number", "Sums"},
}

// Copyable reports whether a value of a library's type does not depend on its address or on those that it holds.
func Copyable(t types.Type) bool {
	return slices.ContainsFunc(copyable, func(n Name) bool { return n.IsType(t) })
}

// Locks reports whether a package's types are for goroutines to meet at, so that even their numbers cannot be copied.
func Locks(path string) bool { return path == "sync" || path == "sync/atomic" }

// InRuntime reports whether the runtime declares an object.
func InRuntime(object types.Object) bool {
	return object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), Runtime)
}

// GroupRank is the method of chunked groups that says which rank has a group.
const GroupRank = "Rank"

// Names that matter to code which travels.
var (
	NewError = Name{"errors", "New"}
	Team     = Name{Runtime + "job", "Team"}
	// PerProcess are the types of generated variables of which each process may have its own.
	PerProcess = []Name{{Runtime + "stage", "Site"}, {Runtime + "stage", "Gate"}}
	// Homebound are the runtime's functions that only a process with the script's files may call, each with the reason.
	Homebound = map[Name]string{
		ReadAhead:        opensByName,
		ReadSmall:        opensByName,
		{Files, "Stat"}:  opensByName,
		{Files, "Lstat"}: opensByName,
		{Files, "Info"}:  opensByName,
	}
)

const opensByName = "it opens files by name, and other ranks may not see the same ones"

// WritesPlainly reports whether a method is the Write of a file, of a buffer, or of an interface that may hold one.
func WritesPlainly(method *types.Func) bool {
	return slices.Contains([]string{"(io.Writer).Write", "(*os.File).Write", "(*bufio.Writer).Write"}, method.FullName())
}
