package makeparallel

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/makeparallel/makeparallel/"

// layers lists the packages from the top down. A package may import those of its own layer and of the layers below.
// A name stands for all the packages under it that have no longer name in the list.
var layers = [][]string{
	{"cmd", "bench", "examples", "internal/testing"},
	{"internal/driver", "internal/verify", "internal/gogenerate", "platform/mpilaunch", "datadesc/infer"},
	{"internal/build/link", "internal/build/workspace", "internal/plan/explain"},
	{"internal/compile"},
	{"codegen"},
	{"schedule"},
	{"expand"},
	{"datadesc/readergen"},
	{"analysis/summary", "analysis/consteval"},
	{"analysis"},
	{"analysis/pointsto", "analysis/directive"},
	{"internal/ir/lower", "internal/ir/simplify", "codegen/goprint"},
	{"analysis/library"},
	{"internal/ir", "internal/script", "internal/plan", "datadesc", "platform"},
	{"internal/build", "internal/inputs", "internal/peak", "internal/suggest", "internal/yamlcheck"},
	{"runtime"},
}

// layerOf returns the depth of a package's layer, or -1.
func layerOf(pkg string) int {
	for ; ; pkg = pkg[:strings.LastIndexByte(pkg, '/')] {
		if i := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, pkg) }); i >= 0 || !strings.Contains(pkg, "/") {
			return i
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		from, inside := strings.CutPrefix(paths[0], module)
		if inside && layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, path := range paths[1:] {
			if to, ours := strings.CutPrefix(path, module); inside && ours && layerOf(to) < layerOf(from) {
				t.Errorf("%s imports %s, which lies above it", from, to)
			}
		}
	}
}
