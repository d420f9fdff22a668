// Package mpilaunch finds the MPI library to build with, and says how to launch the ranks.
package mpilaunch

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Library is an installation of MPI.
type Library struct {
	MPICH    bool // or one that descends from it; otherwise Open MPI
	flags    []string
	launcher string // the name or path of its mpirun
}

// Find looks for the library of a kind: "openmpi", "mpich", or "" for either.
// The variable MPICC overrides the search.
func Find(kind string) (*Library, error) {
	wrappers := []string{"mpicc." + kind, "mpicc"}
	packages := map[string][]string{"": {"ompi-c", "mpich"}, "openmpi": {"ompi-c"}, "mpich": {"mpich"}}[kind]
	if named := os.Getenv("MPICC"); named != "" {
		wrappers, packages = []string{named}, nil
	}
	for _, wrapper := range wrappers {
		if l := fromWrapper(wrapper); l != nil && (kind == "" || l.MPICH == (kind == "mpich")) {
			return l, nil
		}
	}
	for _, name := range packages {
		if said, err := exec.Command("pkg-config", "--cflags", "--libs", name).Output(); err == nil {
			l := &Library{MPICH: name == "mpich", flags: strings.Fields(string(said)), launcher: "mpirun"}
			if own := "mpirun." + l.kind(); onPath(own) {
				l.launcher = own
			}
			return l, nil
		}
	}
	remedy := "apt-get install openmpi-bin libopenmpi-dev, or dnf install openmpi-devel"
	if kind == "mpich" {
		remedy = "apt-get install mpich libmpich-dev, or dnf install mpich-devel"
	}
	return nil, errors.New("engine: mpi needs an MPI library, and neither " + cmp.Or(os.Getenv("MPICC"), "mpicc") +
		" nor pkg-config gave one; on a cluster load its module (see module avail), elsewhere " + remedy + "; or set MPICC to its compiler wrapper")
}

func fromWrapper(name string) *Library {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil
	}
	said, err := exec.Command(path, "-show").Output()
	words := strings.Fields(string(said))
	if err != nil || len(words) == 0 {
		return nil
	}
	// Only Open MPI's wrapper knows this option.
	version, _ := exec.Command(path, "--showme:version").CombinedOutput()
	l := &Library{MPICH: !strings.Contains(string(version), "Open MPI"), flags: words[1:], launcher: "mpirun"}
	for _, beside := range []string{"mpirun." + l.kind(), "mpirun"} {
		if beside = filepath.Join(filepath.Dir(path), beside); onPath(beside) {
			l.launcher = beside
			break
		}
	}
	return l
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

func (l *Library) kind() string {
	if l.MPICH {
		return "mpich"
	}
	return "openmpi"
}

// Env returns the settings with which the go command builds package runtime/mpi.
func (l *Library) Env() []string {
	compile, link := cmp.Or(os.Getenv("CGO_CFLAGS"), "-O2 -g"), cmp.Or(os.Getenv("CGO_LDFLAGS"), "-O2 -g")
	for _, flag := range l.flags {
		if strings.HasPrefix(flag, "-I") || strings.HasPrefix(flag, "-D") {
			compile += " " + flag
		} else {
			link += " " + flag
		}
	}
	return []string{"CGO_ENABLED=1", "CGO_CFLAGS=" + compile, "CGO_LDFLAGS=" + link}
}
