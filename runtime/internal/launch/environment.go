package launch

import (
	"os"
	"strings"
)

// Adopt sets those of another process's variables that this one lacks. Open MPI
// gives a rank on another host almost none; a value that the host has itself stays.
func Adopt(environment []string) {
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if _, set := os.LookupEnv(name); set {
			continue
		}
		switch name {
		case "GOGC", "GOMEMLIMIT", "GOMAXPROCS":
			// Go read these as it started, and the runtime takes their presence to mean that they apply.
		default:
			_ = os.Setenv(name, value) // Only an entry with no name is refused.
		}
	}
}
