package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"makeparallel": main}) }

// goEnv returns some of the go command's settings.
func goEnv(t *testing.T, names ...string) map[string]string {
	t.Helper()
	text, err := exec.Command("go", append([]string{"env", "-json"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var env map[string]string
	if err := json.Unmarshal(text, &env); err != nil {
		t.Fatal(err)
	}
	return env
}

// TestScripts runs testdata/*.txtar without a network. Besides the usual commands, they have
// "status N PROGRAM ARGS", which is exec with an exact exit status. The checkout is $REPO, and
// the runtime's digest $RUNTIME.
func TestScripts(t *testing.T) {
	shared := goEnv(t, "GOCACHE", "GOMODCACHE")
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	// One cache for all scripts and runs, so that the runtime is compiled once.
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for name, value := range shared {
				env.Setenv(name, value)
			}
			env.Vars = append(env.Vars, "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
				"REPO="+repo, "RUNTIME="+bundle.Digest(), "MAKEPARALLEL_CACHE="+filepath.Join(cache, "makeparallel"))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if script, ok := strings.CutPrefix(name, "modules:"); ok { // They are fetched here, since the scripts have no network.
				return download(t, script)
			}
			return name == "cgo" && goEnv(t, "CGO_ENABLED")["CGO_ENABLED"] == "1", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
		},
	})
}

// download fetches the modules that a test script requires, and reports whether it could.
func download(t *testing.T, script string) (bool, error) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", script+".txtar"))
	if err != nil {
		return false, err
	}
	fetch := exec.Command("go", "mod", "download")
	fetch.Dir = t.TempDir()
	return txtar.Write(archive, fetch.Dir) == nil && fetch.Run() == nil, nil
}
