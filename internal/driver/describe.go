package driver

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/makeparallel/makeparallel/datadesc/infer"
)

// Describe drafts a description of the files. It goes to out, or if dir is not empty, into that folder with a script to start from.
func Describe(files []string, dir string, out, notes io.Writer) error {
	description, script := filepath.Join(dir, "desc.yaml"), filepath.Join(dir, "main.go")
	for _, name := range []string{description, script} {
		if _, err := os.Lstat(name); dir != "" && err == nil {
			return fmt.Errorf("%s exists, and a draft does not replace it; choose another folder with -o", name)
		}
	}
	draft, err := infer.Draft(files)
	if err != nil {
		return err
	}
	for _, note := range draft.Notes {
		fmt.Fprintln(notes, note)
	}
	if dir == "" {
		_, err := io.WriteString(out, draft.Text())
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(description, []byte(draft.YAML), 0o666), os.WriteFile(script, []byte(draft.Go), 0o666))
}
