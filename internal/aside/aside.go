// Package aside hides the MAKEPARALLEL_ variables while the command's packages are initialised.
//
// The command links the runtime in order to read data files, and the runtime acts on those variables as it starts:
// it would empty the statistics file that explain is about to read. They are meant for generated programs.
// This package is initialised before the runtime because its path sorts first, and it imports nothing that the runtime does not.
package aside

import (
	"os"
	"strings"
)

var hidden = map[string]string{}

func init() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "MAKEPARALLEL_") {
			hidden[name] = value
			os.Unsetenv(name)
		}
	}
}

// Restore puts the variables back.
func Restore() {
	for name, value := range hidden {
		os.Setenv(name, value)
	}
}
