package settings

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

func environment(pairs ...string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for _, pair := range pairs {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value, true
			}
		}
		return "", false
	}
}

func TestPrecedence(t *testing.T) {
	machine := limits{cores: 1, memory: 1000}
	platform := Platform{Workers: 5, Memory: 77 << 30, Scratch: "${BIG}/${SUB:-tmp}", Static: true}
	for _, c := range []struct {
		platform Platform
		env      []string
		want     Settings
	}{
		{Platform{}, []string{"MAKEPARALLEL_WORKERS="}, Settings{Workers: 1, Memory: 800, Scratch: os.TempDir(), Progress: true}},
		{platform, []string{"BIG=/big"}, Settings{Workers: 5, Memory: 77 << 30, Scratch: "/big/tmp", Static: true, Progress: true}},
		{platform, nil, Settings{Workers: 5, Memory: 77 << 30, Scratch: os.TempDir(), Static: true, Progress: true}},
		{platform, []string{
			"MAKEPARALLEL_WORKERS=64", "MAKEPARALLEL_MEMORY=1.5GiB", "MAKEPARALLEL_SCRATCH=/s", "MAKEPARALLEL_CHUNK=2 kB",
			"MAKEPARALLEL_PROGRESS=off", "MAKEPARALLEL_STATS=s.json", "MAKEPARALLEL_TEST_DECLINE=7:0.25",
		}, Settings{Workers: 64, Memory: 3 << 29, Scratch: "/s", Static: true, Chunk: 2000, Stats: "s.json", DeclineSeed: 7, DeclineRate: 0.25}},
	} {
		c.want.Cores = 1
		if got, err := resolve(c.platform, environment(c.env...), machine); err != nil || *got != c.want {
			t.Errorf("%v: got %+v, %v; want %+v", c.env, got, err, c.want)
		}
	}
	if got, _ := resolve(Platform{}, environment(), limits{}); got.Workers != runtime.GOMAXPROCS(0) || !got.Guessed {
		t.Errorf("with no limit known, got %+v", got)
	}
}

func TestBadValues(t *testing.T) {
	for _, bad := range []string{
		"WORKERS=0", "WORKERS=-1", "WORKERS=two", "WORKERS=99999", "MEMORY=0", "MEMORY=GiB", "MEMORY=4 gigs", "MEMORY=4iB",
		"MEMORY=NaN", "CHUNK=-5", "CHUNK=0.5", "PROGRESS=maybe", "TEST_DECLINE=7", "TEST_DECLINE=7:2", "TEST_DECLINE=x:0.5",
	} {
		name, _, _ := strings.Cut("MAKEPARALLEL_"+bad, "=")
		_, err := resolve(Platform{}, environment("MAKEPARALLEL_"+bad), limits{})
		if err == nil || !strings.HasPrefix(err.Error(), name+"=") || !strings.Contains(err.Error(), "want") {
			t.Errorf("%s: error %v", bad, err)
		}
	}
}

func TestMachineLimits(t *testing.T) {
	const version2 = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  limits
	}{
		"no files": {nil, limits{}},
		"no limit": {map[string]string{
			"proc/meminfo": "MemTotal:   2048 kB\nMemFree: 1 kB\n", "proc/self/mountinfo": version2, "proc/self/cgroup": "0::/\n",
			"sys/fs/cgroup/cpu.max": "max 100000\n", "sys/fs/cgroup/memory.max": "max\n",
		}, limits{memory: 2 << 20}},
		"version 2, limited by parents": {map[string]string{
			"proc/meminfo": "MemTotal:   2048 kB\n", "proc/self/mountinfo": version2, "proc/self/cgroup": "0::/jobs/7/step\n",
			"sys/fs/cgroup/jobs/7/step/cpu.max": "800000 100000\n", "sys/fs/cgroup/jobs/7/step/memory.max": "9000\n",
			"sys/fs/cgroup/jobs/7/cpu.max": "250000 100000\n", "sys/fs/cgroup/jobs/memory.max": "4096\n",
			"sys/fs/cgroup/other/memory.max": "1\n",
		}, limits{cores: 3, memory: 4096}},
		"version 1, in a container": {map[string]string{
			"proc/self/mountinfo": "31 20 0:27 /docker/ab /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n" +
				"32 20 0:28 /docker/ab /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",
			"proc/self/cgroup":                   "5:cpuset:/x\n4:cpu,cpuacct:/docker/ab\n3:memory:/docker/ab/inner\n",
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":       "9223372036854771712\n",
			"sys/fs/cgroup/memory/inner/memory.limit_in_bytes": "8192\n",
		}, limits{cores: 1, memory: 8192}},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := machineLimits(root); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestTheBudgetBoundsTheWorkers(t *testing.T) {
	for memory, want := range map[string]int{"1MiB": 2, "64MiB": 4, "1GiB": 64, "1TiB": 1024} {
		env := map[string]string{"MAKEPARALLEL_WORKERS": "1024", "MAKEPARALLEL_MEMORY": memory}
		s, err := resolve(Platform{}, func(name string) (string, bool) { return env[name], env[name] != "" }, limits{})
		if err != nil || s.Workers != want {
			t.Errorf("under %s: got %+v, %v; want %d workers", memory, s, err, want)
		}
	}
}
