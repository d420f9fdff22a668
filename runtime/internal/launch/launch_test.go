package launch

import (
	"strings"
	"testing"
)

func TestCheckSize(t *testing.T) {
	for _, c := range []struct {
		env  map[string]string
		size int
		ok   bool
	}{
		{nil, 1, true},
		{map[string]string{"PMI_SIZE": "3"}, 1, false},
		{map[string]string{"SLURM_STEP_NUM_TASKS": "3"}, 1, false},
		{map[string]string{"OMPI_COMM_WORLD_SIZE": "8", "SLURM_STEP_NUM_TASKS": "2"}, 8, true},
	} {
		if err := CheckSize(c.size, func(name string) string { return c.env[name] }); (err == nil) != c.ok {
			t.Errorf("%v with %d ranks gave %v", c.env, c.size, err)
		}
	}
}

func TestRanksShareTheirMachine(t *testing.T) {
	seat := func(host uint64, mask string) Seat {
		return Seat{Host: host, CPUs: affinity("Name:\tx\nCpus_allowed:\t" + mask + "\nCpus_allowed_list:\t0\n")}
	}
	seats := []Seat{seat(1, "0f,00000000"), seat(1, "03,00000000"), seat(1, "00,0000000f"), seat(2, "0f,00000000")}
	for rank, want := range [][2]int{{2, 3}, {2, 3}, {1, 3}, {1, 1}} {
		if cores, memory := sharers(seats, rank); [2]int{cores, memory} != want {
			t.Errorf("rank %d shares cores with %d and memory with %d, want %v", rank, cores, memory, want)
		}
	}
}

func TestCheckAlike(t *testing.T) {
	other := Here()
	other.Program++
	if err := CheckAlike([]Seat{Here(), Here(), other}); err == nil || !strings.Contains(err.Error(), "rank 2") {
		t.Errorf("got %v", err)
	}
}
