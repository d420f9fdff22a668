//go:build linux

package mpilaunch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/platform"
)

func TestBatchKeepsTextAsText(t *testing.T) {
	dir := t.TempDir()
	exe, batch := filepath.Join(dir, "it's $(a) `b`\n#SBATCH --c"), filepath.Join(dir, "job")
	d := &platform.Description{Slurm: platform.Slurm{Nodes: 3, Cores: 4, Memory: 5 << 30, Time: 26*time.Hour + time.Minute, Partition: "p"}}
	text := new(Library).Batch(d, exe)
	for name, text := range map[string]string{
		exe:   "#!/bin/sh\nprintf '[%s]' \"$MAKEPARALLEL_WORKERS\" \"${MAKEPARALLEL_LAUNCHER%% *}\" \"$@\"\n",
		batch: string(text),
	} {
		if err := os.WriteFile(name, []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("bash", batch, ":", "", "a 'b' $c;\n*")
	cmd.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
	if said, err := cmd.CombinedOutput(); err != nil || string(said) != "[4][srun][:][][a 'b' $c;\n*]" {
		t.Errorf("the program got %q, %v", said, err)
	}
	// Sbatch reads options only up to the first line that is not a comment.
	options, _, _ := strings.Cut(string(text), "\n\n")
	want := "\n#SBATCH --job-name=it_s___a___b___SBATCH_--c\n#SBATCH --nodes=3\n#SBATCH --ntasks-per-node=1\n#SBATCH --cpus-per-task=4\n" +
		"#SBATCH --mem=5120M\n#SBATCH --time=1-02:01:00\n#SBATCH --partition=p"
	if !strings.HasSuffix(options, want) || !IsBatch(text) {
		t.Errorf("the script begins:\n%s", options)
	}
}

func TestWithoutCoresAJobHasWholeNodes(t *testing.T) {
	text := string(new(Library).Batch(&platform.Description{Slurm: platform.Slurm{Nodes: 4}}, "/job"))
	if !strings.Contains(text, "\n#SBATCH --exclusive\n") || strings.Contains(text, "cpus-per-task") || strings.Contains(text, "WORKERS") {
		t.Errorf("the script is:\n%s", text)
	}
}

func TestMissingLibraryHasRemedy(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("MPICC", "")
	if _, err := Find("mpich"); err == nil || !strings.Contains(err.Error(), "apt-get install mpich") {
		t.Errorf("got %v", err)
	}
}
