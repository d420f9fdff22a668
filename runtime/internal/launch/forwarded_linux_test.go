package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestWatchedOutputArrivesOrFails(t *testing.T) {
	for forwarder, arrives := range map[string]bool{"exec cat": true, "head -c 3; cat >/dev/null; :": false} {
		path := filepath.Join(t.TempDir(), "output")
		if err := os.WriteFile(path, []byte("an earlier job's\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		input, stdout, pipeErr := os.Pipe()
		if err != nil || pipeErr != nil {
			t.Fatal(err, pipeErr)
		}
		launcher := exec.Command("sh", "-c", forwarder)
		launcher.Stdin, launcher.Stdout = input, file
		if err := launcher.Start(); err != nil {
			t.Fatal(err)
		}
		patience := map[bool]time.Duration{true: time.Minute, false: 100 * time.Millisecond}[arrives]
		output, settle, err := watchOutput(stdout, launcher.Process.Pid, patience)
		if err != nil {
			t.Fatal(err)
		}
		output.WriteString("result\n")
		if err := settle(); (err == nil) != arrives {
			t.Errorf("%s: got %v", forwarder, err)
		}
		stdout.Close()
		launcher.Wait()
	}
}

// The test's own process stands for a launcher of which nothing is known.
func TestOutputThatCannotBeWatchedIsPassedOnAndFails(t *testing.T) {
	for _, text := range []string{"", "result\n"} {
		stdout, err := os.Create(filepath.Join(t.TempDir(), "output"))
		if err != nil {
			t.Fatal(err)
		}
		defer stdout.Close()
		output, settle, err := guardOutput(stdout, os.Getpid())
		if err != nil {
			t.Fatal(err)
		}
		output.WriteString(text)
		err = settle()
		if got, _ := os.ReadFile(stdout.Name()); string(got) != text || (err == nil) != (text == "") {
			t.Errorf("of %q, %q arrived, with the error %v", text, got, err)
		}
	}
}
