// Package oracle holds generated programs against the scripts that they came from.
//
// The corpus is testdata/corpus, and adding a script is adding one file there. Comments in the file,
// each on a line of its own, say how it is run:
//
//	//oracle:input KIND HOW   a kind of inputs.Write, or random-FORMAT, given as arg or stdin; by default, weather stdin
//	//oracle:anyorder         the order of its output's lines is open
//	//oracle:floats           also run it where multiplies and adds are fused
//	//oracle:reassociate      compile it with -reassociate; its sums must need no rounding
//	//oracle:data FILE        its data description, beside it
//
// The input's path is also in $INPUT.
//
// Every script asserts its plan. Each parallel loop, and each loop that a hazard must keep serial, has a comment
// with the modes of its pieces, the most ordered first. Any regular expressions must match what the plan says of that
// line, which may also be that of a variable or a task. They name the script's own variables, not the plan's wording.
//
//	for in.Scan() { // want ordered+reduce "ordered: .*total"
//	for in.Scan() { // want serial `r\.Len`
//
// TestPlans checks those alone, and builds nothing. With -update it rewrites the modes, for review in a diff.
//
//	go test ./internal/testing/oracle -run Plans
//
// TestCorpus also runs the programs. To try one script on every combination of input and settings:
//
//	go test ./internal/testing/oracle -run 'Corpus/scripts/weather$' -full
//
// TestRandom does the same for the scripts of package random. To try many, and to shrink one that fails:
//
//	go test ./internal/testing/oracle -run Random -v -programs 2000 -timeout 2h
//	go test ./internal/testing/oracle -run Random -seed 1234 -programs 1 -shrink
package oracle
