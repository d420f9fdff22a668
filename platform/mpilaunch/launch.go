package mpilaunch

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/makeparallel/makeparallel/platform"
)

// defaultRanks is the fewest that try the engine out.
const defaultRanks = 2

// Settings returns the variables with which a program starts itself on the ranks that d asks for.
// The user's own values come before them.
func (l *Library) Settings(d *platform.Description) ([]string, error) {
	command := []string{l.launcher, "-n", strconv.Itoa(cmp.Or(d.Ranks, defaultRanks))}
	if d.Slurm.Nodes > 0 {
		command = l.slurm(d.Slurm)
	} else if !l.MPICH {
		// By default Open MPI gives each rank one core, and refuses more ranks than cores.
		command = append(command, "--bind-to", "none", "--oversubscribe")
		if os.Geteuid() == 0 {
			command = append(command, "--allow-run-as-root")
		}
	}
	path, err := exec.LookPath(command[0])
	if err != nil && d.Slurm.Nodes > 0 {
		return nil, fmt.Errorf("the platform description asks for Slurm, but there is no %s; run on a login node, or give ranks instead of slurm", command[0])
	} else if err != nil {
		return nil, fmt.Errorf("cannot start the ranks: there is no %s; install the MPI library's programs too (openmpi-bin or mpich)", command[0])
	}
	command[0] = quote(path)
	return append(limits(d), "MAKEPARALLEL_LAUNCHER="+strings.Join(command, " ")), nil
}

// slurm returns the command that asks for nodes, unless this is in a job already, and starts the ranks on them.
func (l *Library) slurm(s platform.Slurm) []string {
	wanted := allocation(s)
	// To srun, the option that asks for whole nodes also means that a rank gets just one of their processors.
	srun := slices.Concat([]string{"srun"}, slices.DeleteFunc(slices.Clone(wanted), func(option string) bool { return option == wholeNodes }), l.step(s))
	if s.Cores > 0 || os.Getenv("SLURM_JOB_ID") != "" {
		return srun
	}
	return slices.Concat([]string{"salloc", "--quiet"}, wanted, srun)
}

const wholeNodes = "--exclusive"

// batchMark is the second line of every script that Batch writes.
const batchMark = "# Written by makeparallel, which replaces it. Submit it with sbatch, followed by the program's arguments.\n"

// IsBatch reports whether text came from Batch.
func IsBatch(text []byte) bool { return strings.HasPrefix(string(text), "#!/bin/bash\n"+batchMark) }

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

// Batch returns a script for sbatch that runs the program at an absolute path.
func (l *Library) Batch(d *platform.Description, exe string) []byte {
	text := "#!/bin/bash\n" + batchMark + "#SBATCH --job-name=" + unsafeInName.ReplaceAllString(filepath.Base(exe), "_") + "\n"
	for _, option := range allocation(d.Slurm) {
		text += "#SBATCH " + option + "\n"
	}
	text += "\n"
	for _, setting := range limits(d) {
		name, value, _ := strings.Cut(setting, "=")
		text += fmt.Sprintf("export %s=\"${%[1]s:-%s}\"\n", name, value)
	}
	text += "export MAKEPARALLEL_LAUNCHER=" + quote("srun "+strings.Join(l.step(d.Slurm), " ")) + "\n"
	return []byte(text + "exec " + quote(exe) + " \"$@\"\n")
}

func allocation(s platform.Slurm) []string {
	options := []string{"--nodes=" + strconv.Itoa(s.Nodes), "--ntasks-per-node=1"}
	add := func(given bool, format string, args ...any) {
		if given {
			options = append(options, fmt.Sprintf(format, args...))
		}
	}
	seconds := int64((s.Time + time.Second - 1) / time.Second)
	add(s.Cores > 0, "--cpus-per-task=%d", s.Cores)
	add(s.Cores == 0, wholeNodes) // or Slurm gives each node's rank one processor
	add(s.Memory > 0, "--mem=%dM", (s.Memory+1<<20-1)>>20)
	add(s.Time > 0, "--time=%d-%02d:%02d:%02d", seconds/86400, seconds/3600%24, seconds/60%60, seconds%60)
	add(s.Partition != "", "--partition=%s", s.Partition)
	add(s.Account != "", "--account=%s", s.Account)
	return options
}

// step returns srun's own options. Without the first, it hangs when a rank is killed.
func (l *Library) step(s platform.Slurm) []string {
	options := []string{"--kill-on-bad-exit=1", "--input=0", "--mpi=pmix"}
	if l.MPICH {
		options[2] = "--mpi=pmi2"
	}
	if s.Cores > 0 {
		options = append(options, "--cpus-per-task="+strconv.Itoa(s.Cores)) // srun does not inherit it
	} else {
		options = append(options, "--whole")
	}
	return options
}

// limits returns the variables that keep a rank within its allocation, which not every cluster enforces.
func limits(d *platform.Description) (settings []string) {
	if d.Workers == 0 && d.Slurm.Cores > 0 {
		settings = append(settings, fmt.Sprint("MAKEPARALLEL_WORKERS=", d.Slurm.Cores))
	}
	if d.Memory == 0 && d.Slurm.Memory > 0 {
		settings = append(settings, fmt.Sprint("MAKEPARALLEL_MEMORY=", d.Slurm.Memory/5*4))
	}
	return settings
}

// quote makes any text one word of a shell command.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
