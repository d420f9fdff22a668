package settings

import "runtime"

// A Share is the part of a machine that one rank of a job has. It takes the
// machine's place in the defaults.
type Share struct {
	Cores   int
	Memory  int64 // 0 if the machine's size is unknown
	Library int64 // bytes that the cluster's library takes, of which Go knows nothing
	Silent  bool  // the process reports nothing, as it does not run the script
}

var share Share

// ShareOf returns this process's share, when so many use its cores, and so many its memory.
func ShareOf(onCores, onMemory int) Share {
	cores, m := runtime.GOMAXPROCS(0), machine()
	if m.cores > 0 {
		cores = min(cores, m.cores)
	}
	return Share{Cores: max(cores/onCores, 1), Memory: m.memory / int64(onMemory)}
}

// Divide applies s from the next Configure on. It must come before any other goroutine starts.
func Divide(s Share) { share = s }
