// Package runtime is the root of the packages that generated programs link. It has no code of its own.
//
// These packages are embedded in the makeparallel command and copied into users' modules, so they
// import only each other and the standard library, except for leaves that wrap a file format and
// are linked only by the scripts that read it.
package runtime
