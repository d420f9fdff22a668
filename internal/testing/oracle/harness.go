package oracle

import (
	"fmt"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/output"
)

// Linking costs more than compiling a script and all of its runs together, so many programs share one executable.
// Each is a package of it, and the harness picks one by an environment variable:
//
//	MODULE/NAME      a program, whose package clause is changed, with an exported way into its main
//	MODULE/0gate     sets the limits, and keeps every other program from being initialised
//	MODULE/0dispatch calls the program's main, and then reports what it allocated
const (
	programVariable = "ORACLE_PROGRAM"
	limitsVariable  = "ORACLE_LIMITS" // seconds of processor time, bytes of address space and bytes in a file; 0 for no limit
	usageVariable   = "ORACLE_USAGE"  // a file for the bytes allocated in all, and the heap's greatest size
	dispatchFolder  = "0dispatch"
)

// Go initialises first, among the packages whose imports are ready, the one whose path sorts first. The gate imports
// nothing that fmt does not, and its name starts with a digit. So it comes before any program that imports fmt.
const entryText = `package task

import _ "fmt"

func OracleMain() { main() }
`

// A package's initialisers are listed in its symbol ..inittask, whose first word the runtime sets to 2 when they have run.
// Nothing promises that, so TestOnlyTheChosenProgramStarts watches it. The alternative is to move
// the initialisers into a function, and then their order would be ours, where it should be under test.
const gateText = `package gate

import (
	"os"
	_ "unsafe"
)
%s
func init() {
	for name, state := range map[string]*uint32{%s} {
		if name != os.Getenv("` + programVariable + `") {
			*state = 2
		}
	}
}
`

const limitsText = `//go:build linux

package gate

import (
	"fmt"
	"os"
	"syscall"
)

func init() {
	var limits [3]uint64
	fmt.Sscan(os.Getenv("` + limitsVariable + `"), &limits[0], &limits[1], &limits[2])
	for i, resource := range []int{syscall.RLIMIT_CPU, syscall.RLIMIT_AS, syscall.RLIMIT_FSIZE} {
		if most := limits[i]; most > 0 {
			syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most})
		}
	}
}
`

// The kernel's figure for a child's peak memory starts at its parent's, so the program gives its own.
const dispatchText = `package main

import (
	"fmt"
	"os"
	"runtime"

	_ "%s/0gate"
%s)

func main() {
	defer report(os.Getenv("` + usageVariable + `"))
	switch os.Getenv("` + programVariable + `") {
%s	}
}

func report(file string) {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	os.WriteFile(file, fmt.Append(nil, m.TotalAlloc, m.HeapSys), 0o666)
}
`

// harness returns the files, by path from the module's root, that join the named programs.
func harness(module string, names []string) output.Files {
	var tasks, states, imports, cases strings.Builder
	for _, name := range names {
		fmt.Fprintf(&tasks, "\n//go:linkname %s %s/%[1]s..inittask\nvar %[1]s uint32\n", name, module)
		fmt.Fprintf(&states, "%q: &%[1]s, ", name)
		fmt.Fprintf(&imports, "\t%s \"%s/%[1]s\"\n", name, module)
		fmt.Fprintf(&cases, "\tcase %q:\n\t\t%[1]s.OracleMain()\n", name)
	}
	return output.Files{
		"0gate/gate.go":             fmt.Appendf(nil, gateText, &tasks, &states),
		"0gate/limits.go":           []byte(limitsText),
		dispatchFolder + "/main.go": fmt.Appendf(nil, dispatchText, module, &imports, &cases),
	}
}

// asPackage returns the program's files as those of a package that can be imported.
// Its new name is as long as the old, so that no position moves.
func (p *program) asPackage() (output.Files, error) {
	files := output.Files{"zz_oracle.go": []byte(entryText)}
	for name, text := range p.files {
		if files[name] = text; inMain(name) {
			syntax, err := parser.ParseFile(token.NewFileSet(), name, text, parser.PackageClauseOnly)
			if err != nil {
				return nil, err
			}
			files[name] = slices.Clone(text)
			copy(files[name][syntax.Name.Pos()-syntax.FileStart:], "task")
		}
	}
	return files, nil
}
