// Package launch starts the processes of a cluster job, connects the script to the
// user's files, and divides each machine among the ranks that are on it. It needs no MPI.
//
// A launcher's forwarding of the standard streams cannot be trusted: some repeat
// input, and some drop the output that they cannot write. So the process that the
// user starts, the front, starts the launcher itself, and stays outside the job.
//
//   - If rank 0 is on the front's host, the front starts the script on its own
//     files, and nothing is forwarded.
//   - Otherwise rank 0 starts the script, and the streams go through the launcher
//     in numbered frames with checksums.
//   - If the user started the launcher, there is no front. Rank 0 then refuses
//     forwarded input, and where it can takes the launcher's standard output, or watches it.
//     Where it cannot, it passes the output on and then fails the job.
package launch

import (
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// Fail ends this process, and so the job.
func Fail(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "makeparallel: "+format+"\n", args...)
	os.Exit(2)
}

// startedBy returns how many processes a launcher says that it started, and the variable that says so, if any.
func startedBy(getenv func(string) string) (variable string, size int) {
	// Only the innermost launcher counts: mpirun may itself use srun, once for each node.
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		if size, err := strconv.Atoi(getenv(name)); err == nil {
			return name, size
		}
	}
	return "", 0
}

// CheckSize compares the size of the job with what the launcher says that it
// started. Under another library's launcher, each process is a job of one rank,
// and would run the whole script.
func CheckSize(size int, getenv func(string) string) error {
	if name, started := startedBy(getenv); name != "" && started != size {
		return fmt.Errorf("wrong launcher: it started %d processes (%s), but MPI joined %d; "+
			"use the mpirun of the library that built this program, or srun --mpi=pmix (Open MPI) or --mpi=pmi2 (MPICH)", started, name, size)
	}
	return nil
}

// A Seat is where a rank runs. It holds no pointers, so ranks exchange it as bytes.
type Seat struct {
	Host       uint64
	CPUs       [64]uint32 // its affinity; all zero if unknown
	Program    uint64
	Arithmetic uint64
}

// Here describes this process.
func Here() Seat {
	host, _ := os.Hostname()                      // Without names, ranks count as sharing a machine.
	status, _ := os.ReadFile("/proc/self/status") // Only Linux has it.
	name := fnv.New64a()
	name.Write([]byte(host))
	return Seat{Host: name.Sum64(), CPUs: affinity(string(status)), Program: program(), Arithmetic: arithmetic()}
}

// Resident returns the bytes of memory that this process now takes, or 0. At its start, nearly all are the MPI library's.
func Resident() int64 {
	var size, pages int64
	text, _ := os.ReadFile("/proc/self/statm") // Only Linux has it.
	_, _ = fmt.Sscan(string(text), &size, &pages)
	return pages * int64(os.Getpagesize())
}

func affinity(status string) (cpus [64]uint32) {
	_, rest, _ := strings.Cut(status, "Cpus_allowed:")
	mask, _, _ := strings.Cut(rest, "\n")
	words := strings.Split(strings.TrimSpace(mask), ",")
	for i := range min(len(words), len(cpus)) {
		n, _ := strconv.ParseUint(words[len(words)-1-i], 16, 32)
		cpus[i] = uint32(n)
	}
	return cpus
}

// program sums the start of the executable, where the linker puts its build ID.
func program() uint64 {
	path, _ := os.Executable() // Open fails in its stead.
	f, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer f.Close()
	start := make([]byte, 16<<10)
	n, _ := f.Read(start)
	return uint64(crc32.ChecksumIEEE(start[:n]))
}

// arithmetic sums results that package math computes differently on some processors.
func arithmetic() (sum uint64) {
	for x := 0.1; x < 50; x += 0.37 {
		sum = 31*sum + math.Float64bits(math.Exp(x)) + math.Float64bits(math.Log(x))
	}
	return sum
}

// CheckAlike returns an error unless every rank would compute what rank 0 does.
func CheckAlike(seats []Seat) error {
	for rank, s := range seats {
		if s.Program != seats[0].Program {
			return fmt.Errorf("rank %d runs another build of the program than rank 0; put the one executable on a shared file system", rank)
		}
		if s.Arithmetic != seats[0].Arithmetic {
			return fmt.Errorf("the processor of rank %d rounds package math's results differently from that of rank 0; ask for nodes of one kind", rank)
		}
	}
	return nil
}

// sharers returns how many ranks, itself included, share a rank's cores, and how many its memory.
func sharers(seats []Seat, rank int) (cores, memory int) {
	own := seats[rank]
	for _, s := range seats {
		if s.Host != own.Host {
			continue
		}
		memory++
		overlaps := s.CPUs == own.CPUs
		for i := range s.CPUs {
			overlaps = overlaps || s.CPUs[i]&own.CPUs[i] != 0
		}
		if overlaps {
			cores++
		}
	}
	return cores, memory
}

// ShareOf returns a rank's part of its machine.
func ShareOf(seats []Seat, rank int) settings.Share {
	cores, memory := sharers(seats, rank)
	return settings.ShareOf(cores, memory)
}
