// Package launch checks how the ranks of a job were started, and divides each
// machine among the ranks that are on it.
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

// CheckSize compares the size of the job with what the launcher says that it
// started. Under another library's launcher, each process is a job of one rank,
// and would run the whole script.
func CheckSize(size int, getenv func(string) string) error {
	// Only the innermost launcher counts: mpirun may itself use srun, once for each node.
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		switch started, err := strconv.Atoi(getenv(name)); {
		case err != nil:
		case started == size:
			return nil
		default:
			return fmt.Errorf("wrong launcher: it started %d processes (%s), but MPI joined %d; "+
				"use the mpirun of the library that built this program, or srun --mpi=pmix (Open MPI) or --mpi=pmi2 (MPICH)", started, name, size)
		}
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
