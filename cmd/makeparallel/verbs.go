package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/makeparallel/makeparallel/internal/driver"
)

// A verb is one thing that the command does.
type verb struct {
	name     string
	synopsis string
	summary  string
	detail   string
	example  string
	operands string // what it needs, in words; empty for nothing
	flags    string // names, separated by spaces
	output   string // the usage of -o
	runs     bool   // it takes the program's arguments
	patterns bool   // it takes several jobs
	do       func(*commandLine) error
}

const (
	aScript     = "a script: its Go files, or its folder"
	scriptFlags = "C data platform profile pure reassociate "
)

// verbs starts with the one that is meant when none is named.
// Some of them parse go:generate lines, which refers back to it, so init fills it in.
var verbs []*verb

func init() {
	verbs = []*verb{
		{
			name:     "generate",
			synopsis: "SCRIPT|PATTERNS [flags]",
			summary:  "write the parallel program's source",
			detail: "makeparallel turns a serial Go data script into a parallel program that writes the same bytes.\n" +
				"SCRIPT is Go files or a folder. With no verb, it writes the main package NAME_parallel beside the script.\n" +
				"With PATTERNS, such as ./cmd/..., it does so for each main package, with the flags on its go:generate line.",
			example:  "makeparallel pems.go -data desc.yaml",
			operands: aScript,
			flags:    scriptFlags + "serial o check",
			output:   "the `folder` to generate",
			patterns: true,
			do:       generate,
		},
		{
			name:     "run",
			synopsis: "SCRIPT [flags] [-- ARGS]",
			summary:  "build the parallel program and run it",
			detail:   "Run builds the parallel program and runs it. Nothing is written beside the script.\nThe exit status is the program's.",
			example:  "makeparallel run weather.go -- measurements.txt",
			operands: aScript,
			flags:    scriptFlags + "serial",
			runs:     true,
			do: withJob(func(c *commandLine, job *driver.Job) (err error) {
				c.status, err = job.Run(c.args)
				return err
			}),
		},
		{
			name:     "build",
			synopsis: "SCRIPT [flags]",
			summary:  "build the parallel program",
			detail:   "Build writes the parallel program, and for Slurm PROGRAM.sbatch.\nGOFLAGS, GOOS, GOARCH and GOAMD64 reach the go command.",
			example:  "makeparallel build pems.go -data desc.yaml -o pems",
			operands: aScript,
			flags:    scriptFlags + "serial o",
			output:   "the `program` to write; by default it has the script's name",
			do:       withJob(func(c *commandLine, job *driver.Job) error { return job.Build(c.out) }),
		},
		{
			name:     "explain",
			synopsis: "SCRIPT [flags]",
			summary:  "show what runs in parallel, what does not, and why",
			detail:   "Explain lists the script with the plan for each loop, and for each serial loop the reason.",
			example:  "makeparallel explain pems.go -data desc.yaml -html plan.html",
			operands: aScript,
			flags:    scriptFlags + "json html dump",
			do: withJob(func(c *commandLine, job *driver.Job) error {
				if c.html != "" {
					return job.ExplainPage(c.html)
				}
				return job.Explain(os.Stdout, c.json)
			}),
		},
		{
			name:     "verify",
			synopsis: "SCRIPT [flags] [-- ARGS]",
			summary:  "run both programs, compare them, and print the speed-up",
			detail: "Verify runs the script and then the parallel program, here, on the same arguments and standard input.\n" +
				"It compares their output, exit status and files. Each writes to a private copy, so your files never change.",
			example:  "makeparallel verify weather.go -- measurements.txt",
			operands: aScript,
			flags:    scriptFlags,
			runs:     true,
			do:       withJob(func(c *commandLine, job *driver.Job) error { return job.Verify(c.args, os.Stdout) }),
		},
		{
			name:     "test",
			synopsis: "SCRIPT|PATTERNS [flags] [-- FLAGS]",
			summary:  "run a job's own tests against its generated code",
			detail: "Test generates a job, with the flags on its go:generate line, and runs go test on the result with FLAGS.\n" +
				"Even small inputs take the parallel path. Nothing is written beside the script.",
			example:  "makeparallel test ./cmd/enrich -- -race -v",
			operands: aScript,
			flags:    scriptFlags,
			runs:     true,
			patterns: true,
			do:       test,
		},
		{
			name:     "describe",
			synopsis: "FILES... [flags]",
			summary:  "draft a data description and the row struct",
			detail:   "Describe reads data files, named by path or pattern, and prints a description of them and a script to start from.",
			example:  "makeparallel describe 'data/*.csv' > desc.yaml",
			operands: "the data files",
			flags:    "C o",
			output:   "write desc.yaml and main.go to `folder`",
			do:       func(c *commandLine) error { return driver.Describe(c.operands, c.out, os.Stdout, os.Stderr) },
		},
		{
			name:    "version",
			summary: "print the version",
			detail:  "Version prints the release of makeparallel, the Go that it was built with, and what tells this build from others.",
			example: "makeparallel version",
			do:      func(*commandLine) error { return printVersion(os.Stdout) },
		},
	}
}

func withJob(do func(*commandLine, *driver.Job) error) func(*commandLine) error {
	return func(c *commandLine) error {
		request, notes, err := c.recall()
		if err != nil {
			return err
		}
		// Under run, what is written to a file or a pipe is the program's alone.
		if c.verb.name != "run" || driver.OnTerminal() {
			for _, note := range notes {
				fmt.Fprintln(os.Stderr, "makeparallel:", note)
			}
		}
		job, err := driver.Load(request)
		if err != nil {
			return err
		}
		return do(c, job)
	}
}

// command returns how the verb is invoked.
func (v *verb) command() string {
	if v == verbs[0] {
		return "makeparallel"
	}
	return "makeparallel " + v.name
}

func (v *verb) help(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	defer w.Flush()
	fmt.Fprintf(w, "%s\n\nUsage:\n", v.detail)
	for _, other := range verbs {
		if usage := strings.TrimSpace(other.command() + " " + other.synopsis); v == verbs[0] {
			fmt.Fprintf(w, "  %s\t%s\n", usage, other.summary)
		} else if v == other {
			fmt.Fprintf(w, "  %s\n", usage)
		}
	}
	if v.operands == aScript && !v.patterns {
		fmt.Fprint(w, "\nThe flags on the script's go:generate line apply, unless the same flag is typed.\n")
	}
	if v.flags != "" {
		fmt.Fprint(w, "\nFlags, before or after the other arguments:\n")
	}
	(&commandLine{verb: v}).flags().VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		fmt.Fprintf(w, "  -%s %s\t%s\n", f.Name, strings.ToUpper(value), usage)
	})
	fmt.Fprintf(w, "\nExample:\n  %s\n", v.example)
	if v == verbs[0] {
		fmt.Fprint(w, "\nEach verb has its own -h. The exit status is 1 on failure, and 2 for a wrong command line.\n")
	}
}
