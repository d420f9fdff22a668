package main

import (
	"crypto/sha256"
	"fmt"
	"go/version"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"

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

// outdated returns a notice if the go command is of a later release than the one that built this
// command, and otherwise "". The type checker is built in, and cannot read what a later Go adds.
func outdated() string {
	said, _ := exec.Command("go", "env", "GOVERSION").Output() // Whatever needs the go command reports its absence.
	return outdatedBy(runtime.Version(), string(said))
}

func outdatedBy(built, onPath string) string {
	// A version may be followed by experiments, as in "go1.27.3 X:nojsonv2" or "go1.27.3-X:nojsonv2".
	release := func(v string) string {
		v, _, _ = strings.Cut(strings.TrimSpace(v), " ")
		return version.Lang(v)
	}
	built, onPath = release(built), release(onPath)
	if built == "" || version.Compare(built, onPath) >= 0 {
		return ""
	}
	return fmt.Sprintf("makeparallel: this command was built with %s, but the go on the path is %s, so it may refuse valid scripts; "+
		"reinstall it: go install %s/cmd/makeparallel@latest, or in a clone go install ./cmd/makeparallel\n", built, onPath, bundle.Module)
}
