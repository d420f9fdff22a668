package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
)

// printVersion writes one line. The module's version names the commit, but the go command does not
// always record it and it does not tell uncommitted changes apart, so the executable's digest follows.
func printVersion(w io.Writer) error {
	line := fmt.Sprintf("makeparallel %s %s %s/%s", bundle.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		line += " module " + info.Main.Version
	}
	if self, err := os.Executable(); err == nil {
		if image, err := os.ReadFile(self); err == nil {
			line += fmt.Sprintf(" build %.6x", sha256.Sum256(image))
		}
	}
	_, err := fmt.Fprintln(w, line, "runtime", bundle.Digest())
	return err
}
