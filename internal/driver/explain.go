package driver

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/link"
	"github.com/makeparallel/makeparallel/internal/compile"
	"github.com/makeparallel/makeparallel/internal/plan/explain"
)

// Explain writes the plan as an annotated listing, or as JSON.
func (j *Job) Explain(w io.Writer, asJSON bool) error {
	result, err := j.advised()
	if err != nil {
		return err
	}
	e := explain.New(j.program, result.Plan)
	if asJSON {
		return e.JSON(w)
	}
	if err = e.Listing(w); err == nil && j.profile != nil {
		_, err = fmt.Fprint(w, "\n", e.Times(j.profile, 0, 0))
	}
	return err
}

// ExplainPage writes the plan as HTML to the named file, which may be replaced only if it is a page too.
func (j *Job) ExplainPage(name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if old, err := os.ReadFile(name); err == nil && !explain.IsPage(old) {
			return fmt.Errorf("%s was not written by makeparallel, so it is not replaced; give -html another name", name)
		}
	}
	result, err := j.advised()
	if err != nil {
		return err
	}
	target := link.Target{ImportPath: j.place.name + "_parallel", GoVersion: j.program.Main.GoVersion, Runtime: bundle.Runtime}
	generated, err := link.Link(result.Program, target, j.inputs())
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := explain.New(j.program, result.Plan).Page(&page, j.place.name, generated.Files, j.profile); err != nil {
		return err
	}
	return os.WriteFile(name, page.Bytes(), 0o666)
}

func (j *Job) advised() (*compile.Result, error) {
	o := j.options
	o.Advise = true
	return compileShowing(j.program, o)
}
