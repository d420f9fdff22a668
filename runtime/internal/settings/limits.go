package settings

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// limits are what the machine and the process's control groups allow. Zero
// means that no limit was found. CPU affinity is already in GOMAXPROCS.
type limits struct {
	cores  int
	memory int64

	processors int // that Go started with
}

// budget is the default bound on the peak, which leaves room for the page cache
// and for other processes. Where the machine's size is unknown it is a guess.
func (l limits) budget() int64 {
	if l.memory == 0 {
		return 8 << 30
	}
	return l.memory / 5 * 4
}

// machineLimits reads Linux's files under root. Elsewhere it finds nothing.
func machineLimits(root fs.FS) limits {
	var l limits
	if _, rest, ok := strings.Cut(readText(root, "proc/meminfo"), "MemTotal:"); ok {
		total, _, _ := strings.Cut(rest, "kB")
		l.limitMemory(number(total) << 10)
	}
	groups := readText(root, "proc/self/cgroup")
	for _, line := range strings.Split(readText(root, "proc/self/mountinfo"), "\n") {
		before, after, _ := strings.Cut(line, " - ")
		if !strings.HasPrefix(after, "cgroup") {
			continue
		}
		mount, system := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(system) < 3 {
			continue
		}
		visit := func(controller string, read func(dir string)) {
			for _, dir := range lineage(groupOf(groups, controller), mount[3], mount[4]) {
				read(dir + "/")
			}
		}
		if system[0] == "cgroup2" {
			visit("", func(dir string) {
				quota, period, _ := strings.Cut(readText(root, dir+"cpu.max"), " ")
				l.limitCores(number(quota), number(period))
				l.limitMemory(number(readText(root, dir+"memory.max")))
				l.limitMemory(number(readText(root, dir+"memory.high")))
			})
			continue
		}
		controllers := strings.Split(system[2], ",")
		if slices.Contains(controllers, "cpu") {
			visit("cpu", func(dir string) {
				l.limitCores(number(readText(root, dir+"cpu.cfs_quota_us")), number(readText(root, dir+"cpu.cfs_period_us")))
			})
		}
		if slices.Contains(controllers, "memory") {
			visit("memory", func(dir string) {
				l.limitMemory(number(readText(root, dir+"memory.limit_in_bytes")))
			})
		}
	}
	return l
}

// groupOf finds the process's group for a controller, which is "" in version 2.
func groupOf(groups, controller string) string {
	for _, line := range strings.Split(groups, "\n") {
		fields := strings.SplitN(line, ":", 3)
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), controller) {
			return fields[2]
		}
	}
	return "/"
}

// lineage lists the folders of a group and its parents, as far as they can be
// seen in a mount that shows the group top at point.
func lineage(group, top, point string) []string {
	below, ok := strings.CutPrefix(group+"/", strings.TrimSuffix(top, "/")+"/")
	if !ok {
		below = ""
	}
	var dirs []string
	for dir := path.Clean("/" + below); ; dir = path.Dir(dir) {
		dirs = append(dirs, strings.TrimPrefix(path.Join(point, dir), "/"))
		if dir == "/" {
			return dirs
		}
	}
}

func (l *limits) limitCores(quota, period int64) {
	if quota <= 0 || period <= 0 {
		return
	}
	if n := int((quota + period - 1) / period); l.cores == 0 || n < l.cores {
		l.cores = n
	}
}

func (l *limits) limitMemory(n int64) {
	if n > 0 && (l.memory == 0 || n < l.memory) {
		l.memory = n
	}
}

// readText returns "" for a file that cannot be read, which sets no limit.
func readText(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name)
	return string(data)
}

// number returns 0 for "max" and anything else that is not a number.
func number(text string) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return 0
	}
	return n
}
