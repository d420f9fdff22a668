// Package oracle takes serial scripts, and holds the programs that the compiler makes of them against them: the same
// output, files and status, on clean and damaged input, at several worker counts and chunk sizes. Both programs run under
// limits, and a generated one also fails if it takes far more processor time or memory than its script.
//
// # The corpus
//
// A script of testdata/corpus is one Go file, or a folder with a main.go. Only a folder with a go.mod may import
// more than the standard library. A file in newer syntax is named as NAME.go1.27 is, and older versions pass over it.
// Comments in a script, each on a line of its own, say how it is run:
//
//	//oracle:input KIND HOW   a kind of inputs.Write, or random-FORMAT, given as arg or stdin; by default, weather stdin
//	//oracle:input none       it reads nothing
//	//oracle:anyorder         the order of its output's lines is open
//	//oracle:floats           also run it where multiplies and adds are fused
//	//oracle:reassociate      compile it with -reassociate; its sums must need no rounding
//	//oracle:nothresholds     give a stage to every loop that can have one
//	//oracle:data FILE        its data description, beside it
//
// The input's path is also in $INPUT.
//
// Every script asserts its plan. Each parallel loop, and each loop that a hazard must keep serial, has a comment with
// the modes of its pieces, the most ordered first. Any regular expressions must match what the plan says of that line,
// which may also be that of a variable or a task. They should rest on the script's own names, not on the plan's wording.
//
//	for in.Scan() { // want ordered+reduce "ordered: .*total"
//	for in.Scan() { // want serial `r\.Len`
//
// TestPlans checks those alone, in seconds, and builds nothing. With -update it rewrites the modes, for review in a diff.
// TestCorpus also runs the programs; -full gives every input every setting.
//
//	go test ./internal/testing/oracle -run Plans
//	go test ./internal/testing/oracle -run 'Corpus/scripts/weather$' -full
//
// # Sweeps
//
// TestRandom tries the scripts of package random, TestMutants those of package mutate, and TestLanguage the Go
// distribution's own tests. With -v a sweep says how far it has come, so that -seed can resume it. A mutant depends on
// its seed and on the corpus. Each leaves a megabyte in the go command's cache, so give thousands a cache to throw away.
//
//	GOCACHE=/tmp/sweep go test ./internal/testing/oracle -run Mutants -v -seed 0 -mutants 5000 -save /tmp/failed -timeout 0
//	go test ./internal/testing/oracle -run Mutants -seed 1234 -mutants 1 -shrink
//	go test ./internal/testing/oracle -run Mutants -mutants 1000 -only 'plant a goroutine'
//	go test ./internal/testing/oracle -run Mutants -mutants 300 -compiler /path/to/makeparallel
//	go test ./internal/testing/oracle -run Random -v -programs 2000 -timeout 0
//	go test ./internal/testing/oracle -run Language -v -language '^ken/'
//
// What -save writes is a corpus: -corpus /tmp/failed -run 'Plans|Corpus' -update gives its scripts wants, and tries them again.
package oracle
