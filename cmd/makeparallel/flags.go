package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/driver"
	"github.com/makeparallel/makeparallel/internal/suggest"
)

// A commandLine is what the user asked for.
type commandLine struct {
	verb     *verb
	operands []string
	args     []string // for the program
	request  driver.Request

	dir, out, html string
	check, json    bool
	given          []string // the names of the flags that the line has

	status int // of the program that was run
}

// shaped reports whether some flag was given that changes what is generated, or where.
func (c *commandLine) shaped() bool {
	return slices.ContainsFunc(c.given, func(name string) bool { return name != "C" && name != "check" })
}

// flags returns the flags that the line's verb takes.
func (c *commandLine) flags() *flag.FlagSet {
	all := flag.NewFlagSet("", flag.ContinueOnError)
	all.StringVar(&c.dir, "C", "", "change to `folder` before anything else")
	all.StringVar(&c.request.Data, "data", "", "the data description, a YAML `file`")
	all.StringVar(&c.request.Platform, "platform", "", "the platform description, a YAML `file`")
	all.StringVar(&c.request.Profile, "profile", "", "a `file` that an earlier run wrote for MAKEPARALLEL_STATS")
	all.StringVar(&c.request.Dump, "dump", "", "print the compiler's lowered form after the named `passes`, for those who work on it")
	all.BoolVar(&c.request.Serial, "serial", false, "leave every loop as written; described data is loaded on one thread")
	all.BoolVar(&c.request.Reassociate, "reassociate", false, "let float sums be reordered, which changes their last digits")
	all.Func("pure", "vouch that `pkg.Func` has no effects and reads only its arguments; may be repeated", func(names string) error {
		if names == "" { // none, whatever the go:generate line says
			return nil
		}
		for name := range strings.SplitSeq(names, ",") {
			if dot := strings.LastIndexByte(name, '.'); dot <= 0 || dot == len(name)-1 {
				return errors.New("want a package and a function, as in main.score")
			}
			c.request.Pure = append(c.request.Pure, name)
		}
		return nil
	})
	all.StringVar(&c.out, "o", "", c.verb.output)
	all.BoolVar(&c.check, "check", false, "write nothing; fail, with a diff, if the folder is out of date")
	all.BoolVar(&c.json, "json", false, "print the plan as JSON")
	all.StringVar(&c.html, "html", "", "write the plan and both programs as one page, to `file`")

	own := flag.NewFlagSet("", flag.ContinueOnError)
	own.SetOutput(io.Discard)
	for name := range strings.FieldsSeq(c.verb.flags) {
		f := all.Lookup(name)
		own.Var(f.Value, name, f.Usage)
	}
	return own
}

// parse reads the arguments, among which flags may stand anywhere before "--".
// Whatever the error, the result names a verb.
func parse(args []string) (*commandLine, error) { return parseIn("", args) }

// parseIn is parse for a command that runs in the folder dir.
func parseIn(dir string, args []string) (*commandLine, error) {
	c := &commandLine{verb: verbs[0]}
	args = slices.Clone(args)
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "-h")
	}
	at := 0 // as in the go command, -C may come before the verb
	if len(args) > 1 && args[0] == "-C" {
		at = 2
	} else if len(args) > 0 && strings.HasPrefix(args[0], "-C=") {
		at = 1
	}
	if at < len(args) {
		if i := slices.IndexFunc(verbs, func(v *verb) bool { return v.name == args[at] }); i >= 0 {
			c.verb, args = verbs[i], slices.Delete(args, at, at+1)
		} else if args[at] == "-version" || args[at] == "--version" {
			return parse([]string{"version"})
		} else if err := misspeltVerb(dir, args[at]); err != nil && at == 0 {
			return c, err
		}
	}
	if end := slices.Index(args, "--"); end >= 0 {
		args, c.args = args[:end], args[end+1:]
	}
	flags := c.flags()
	for {
		if err := flags.Parse(args); err != nil {
			return c, c.flagError(flags, err)
		}
		if flags.NArg() == 0 {
			flags.Visit(func(f *flag.Flag) { c.given = append(c.given, f.Name) })
			return c, c.validate()
		}
		c.operands, args = append(c.operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// misspeltVerb objects to a bare word that is not a file or folder either.
func misspeltVerb(dir, word string) error {
	if _, err := os.Stat(filepath.Join(dir, word)); err == nil || strings.ContainsAny(word, `./\`) || strings.HasPrefix(word, "-") {
		return nil
	}
	var names []string
	for _, v := range verbs {
		names = append(names, v.name)
	}
	return fmt.Errorf("%q is neither a verb nor a script; %s", word, suggest.Remedy(word, names))
}

func (c *commandLine) flagError(flags *flag.FlagSet, err error) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return err
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
	message := fmt.Sprintf("%s has no flag -%s", c.verb.name, name)
	if best := suggest.Closest("-"+name, names); best != "" {
		return fmt.Errorf("%s; did you mean %s?", message, best)
	} else if c.verb.name == "test" {
		return fmt.Errorf("%s; flags for go test go after --", message)
	} else if c.verb.runs {
		return fmt.Errorf("%s; the script's own arguments go after --", message)
	}
	return errors.New(message)
}

func (c *commandLine) validate() error {
	v := c.verb
	notGo := slices.IndexFunc(c.operands, func(name string) bool { return !strings.HasSuffix(name, ".go") })
	switch {
	case v.operands == "" && len(c.operands)+len(c.args) > 0:
		return fmt.Errorf("%s takes no arguments", v.name)
	case v.operands != "" && len(c.operands) == 0:
		return fmt.Errorf("%s needs %s", v.name, v.operands)
	case len(c.args) > 0 && !v.runs:
		return fmt.Errorf("%s does not run the script, so it takes nothing after --", v.name)
	case v.patterns && c.out != "" && namesPackages(c.operands):
		return errors.New("-o names the folder of one job; put it on that job's go:generate line")
	case !v.patterns && v.operands == aScript && strings.Contains(c.operands[0], "..."):
		return fmt.Errorf("%s takes one script, and no pattern", v.name)
	case v.runs && !v.patterns && len(c.operands) > 1 && notGo >= 0:
		return fmt.Errorf("%s is no part of the script; the script's own arguments go after --", c.operands[max(notGo, 1)])
	case c.json && c.html != "":
		return errors.New("choose one of -json and -html")
	}
	return nil
}
