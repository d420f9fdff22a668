// Package makeparallel holds the runtime's source for the makeparallel command,
// which links it into generated programs without downloading anything.
//
// The command is in cmd/makeparallel; what generated code imports is under runtime.
package makeparallel

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum runtime
var source embed.FS

// Source returns this module's go.mod, go.sum and runtime folder.
func Source() fs.FS { return source }
