//go:build ignore

// This file is compiled into package os, so it may import only what that does.

package os

import (
	"sync"
	"syscall"
)

var journalState struct {
	sync.Mutex
	copies int
	fresh  map[string]bool // did not exist before the run, so needs no copy
	saved  map[string]bool // has a copy that still undoes a write in place
}

// journalNote is called before a file is changed. The change is one of: write, create, remove, unseen.
func journalNote(change, name string) {
	dir, _ := syscall.Getenv("MAKEPARALLEL_JOURNAL")
	if dir == "" || name == "" {
		return
	}
	j := &journalState
	j.Lock()
	defer j.Unlock()
	if j.fresh == nil {
		j.fresh, j.saved = map[string]bool{}, map[string]bool{}
	}
	if change == "unseen" {
		journalAdd(dir, "unseen", name, "", nil)
		return
	}
	if !journalIsAbs(name) {
		wd, err := Getwd()
		journalMust(err)
		name = wd + string(PathSeparator) + name
	}
	for len(name) > 1 && IsPathSeparator(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	for hops := 0; change == "write" && hops < 255; hops++ {
		if journalIsDevice(name) {
			return
		}
		target, err := Readlink(name)
		if err != nil {
			break
		}
		if !journalIsAbs(target) {
			target = journalParent(name) + target
		}
		name = target
	}
	journalSave(dir, change, name)
}

func journalSave(dir, change, name string) {
	j := &journalState
	if j.fresh[name] || change == "write" && j.saved[name] {
		return
	}
	info, err := Lstat(name)
	switch {
	case IsNotExist(err):
		// With no parent the change will fail, and the name might later mean another file.
		if _, err := Stat(journalParent(name)); err == nil {
			j.fresh[name] = true
			journalAdd(dir, "absent", name, "", nil)
		}
	case err != nil, change == "create":
	case info.Mode().IsRegular() && change == "write":
		j.saved[name] = true
		journalAdd(dir, "written", name, journalCopy(dir, name), info)
	case info.Mode().IsRegular():
		journalAdd(dir, "file", name, journalCopy(dir, name), info)
	case info.Mode()&ModeSymlink != 0:
		target, err := Readlink(name)
		journalMust(err)
		journalAdd(dir, "link", name, target, nil)
	case info.IsDir():
		if change == "remove" {
			entries, err := ReadDir(name)
			journalMust(err)
			for _, entry := range entries {
				journalSave(dir, change, name+string(PathSeparator)+entry.Name())
			}
		}
		journalAdd(dir, "folder", name, "", info) // after its entries, since undoing runs backwards
	}
	if change == "remove" {
		delete(j.saved, name)
	}
}

func journalCopy(dir, name string) string {
	journalState.copies++
	backup := journalDecimal(int64(Getpid())) + "-" + journalDecimal(int64(journalState.copies))
	from, err := openFileNolog(name, O_RDONLY, 0)
	journalMust(err)
	defer from.Close()
	to, err := openFileNolog(dir+string(PathSeparator)+backup, O_WRONLY|O_CREATE|O_EXCL, 0o600)
	journalMust(err)
	_, err = to.ReadFrom(from)
	journalMust(err)
	journalMust(to.Close())
	return backup
}

func journalAdd(dir, state, name, content string, info FileInfo) {
	var mode, modified int64
	if info != nil {
		mode, modified = int64(info.Mode()), info.ModTime().UnixNano()
	}
	log, err := openFileNolog(dir+string(PathSeparator)+"log", O_WRONLY|O_CREATE|O_APPEND, 0o600)
	journalMust(err)
	_, err = log.WriteString(state + "\x00" + name + "\x00" + content + "\x00" + journalDecimal(mode) + "\x00" + journalDecimal(modified) + "\x00\n")
	journalMust(err)
	journalMust(log.Close())
}

// journalMust ends the program before it makes a change that could not be undone.
func journalMust(err error) {
	if err != nil {
		println("makeparallel: cannot keep a copy of a file:", err.Error())
		syscall.Exit(125)
	}
}

func journalIsAbs(name string) bool {
	return IsPathSeparator(name[0]) || PathSeparator == '\\' && len(name) > 1 && name[1] == ':'
}

// journalIsDevice knows the names that lead to the process's own open files.
func journalIsDevice(name string) bool {
	for _, prefix := range []string{"/dev/std", "/dev/fd/", "/proc/"} {
		if len(name) >= len(prefix) && name[:len(prefix)] == prefix {
			return true
		}
	}
	return false
}

func journalParent(name string) string {
	for name != "" && !IsPathSeparator(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	return name
}

func journalDecimal(n int64) string {
	if n < 0 {
		return "-" + journalDecimal(-n)
	}
	if n < 10 {
		return string(rune('0' + n))
	}
	return journalDecimal(n/10) + journalDecimal(n%10)
}
