package platform

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func load(t *testing.T, text string) (*Description, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("p.yaml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load("p.yaml")
}

func TestAccepted(t *testing.T) {
	for text, want := range map[string]Description{
		"":                 {},
		"# nothing\n---\n": {},
		"memory: 1.5 GB":   {Memory: 1.5e9},
		"memory: 2097152":  {Memory: 2 << 20},
		// This is the first release's form, which every later one must read.
		"engine: local\nworkers: 16\nmemory: 48GiB\nscratch: ${TMPDIR}\nassignment: static\n": {Workers: 16, Memory: 48 << 30, Scratch: "${TMPDIR}", Static: true},

		"engine: mpi\nmpi: mpich\nranks: 3": {MPI: true, Library: "mpich", Ranks: 3},
		"slurm: {time: 1-02:03:04}":         {Slurm: Slurm{Nodes: 1, Time: 26*time.Hour + 3*time.Minute + 4*time.Second}},
		"slurm: {nodes: 4, cores: 8, memory: 1GiB, time: 90m, partition: 'a,b', account: c}": {Slurm: Slurm{4, 8, 1 << 30, 90 * time.Minute, "a,b", "c"}},
	} {
		if got, err := load(t, text); err != nil || *got != want {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestRefused(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, want := range map[string]string{
		"wokrers: 2":                  `p.yaml:1:1: unknown key "wokrers"; did you mean "workers"?`,
		"colour: red":                 "use one of assignment, engine, memory, mpi, ranks, scratch, slurm, stripe, workers",
		"ranks: 2\nslurm: {nodes: 2}": "remove ranks",
		"slurm: {time: '2:30'}":       "p.yaml:1:15: want a time limit",
		`slurm: {partition: "a\nb"}`:  "want a name",
		"slurm: {account: $(id)}":     "want a name",
		"assignment: statik":          `p.yaml:1:13: unknown value "statik"; did you mean "static"?`,
		"workers: 0":                  `p.yaml:1:10: want a whole number from 1 to 4096, found "0"`,
		"workers:":                    "found nothing",
		"workers: 2\nworkers: 3":      `p.yaml:2:1: key "workers" is already given on line 1`,
		"memory: 48":                  "p.yaml:1:9: want a size of at least 1MiB",
		"memory: 99999999999TiB":      "want a size",
		"memory: [1GiB]":              "found a list",
		"scratch: {a: b}":             "want text, found a mapping",
		"- workers":                   "p.yaml:1:1: want lines of the form key: value",
		"workers: x\nmemory: y":       "\"x\"\np.yaml:2:9: ",
		"workers: 2\n\tmemory: 1GiB":  "p.yaml:2: not valid YAML",
		"workers: 2\n---\nworkers: 3": "p.yaml:3:1: a second YAML document",
		"\x00\xff":                    "not valid YAML",
		"a: &a [*a]":                  "nested more than",
		laughs:                        "once aliases are expanded",
		strings.Repeat("#\n", 1<<20):  "p.yaml: larger than",
		strings.Repeat("[", 99) + strings.Repeat("]", 99): "nested more than",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %s", text, err, want)
		}
	}
}

func TestSchemaAndManualAreInStep(t *testing.T) {
	var schema struct {
		Properties map[string]struct {
			Enum, Examples   []json.RawMessage
			Pattern          string
			Minimum, Maximum int
		}
	}
	text, err := os.ReadFile("schema.json")
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../docs/platform.md")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(new(Description).keys())); !slices.Equal(got, want) {
		t.Errorf("the schema has keys %v, and the reader %v", got, want)
	}
	if memory := schema.Properties["memory"]; memory.Pattern != sizeSyntax.String() || memory.Minimum != minMemory ||
		schema.Properties["workers"].Maximum != maxWorkers {
		t.Error("the schema's limits are not the reader's")
	}
	for key, property := range schema.Properties {
		if !strings.Contains(string(manual), "| `"+key+"` |") {
			t.Errorf("docs/platform.md lacks %s", key)
		}
		for _, value := range append(property.Enum, property.Examples...) {
			if _, err := load(t, key+": "+string(value)); err != nil {
				t.Errorf("the schema allows what the reader does not: %v", err)
			}
		}
	}
}
