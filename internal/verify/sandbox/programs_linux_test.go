//go:build amd64 || arm64

package sandbox

// The programs that the tests run are this executable, started under another name.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) {
	if program := programs[os.Args[0]]; program != nil {
		program()
		return
	}
	os.Exit(m.Run())
}

var programs = map[string]func(){
	"random": func() {
		os.Clearenv()
		seed, _ := strconv.ParseUint(os.Args[1], 10, 64)
		randomOperations(rand.New(rand.NewPCG(seed, 0)))
	},
	"idioms": idioms,
	"changes": func() {
		os.Rename("a", "moved")
		os.WriteFile("moved/new", []byte("new"), 0o600)
		os.Remove("f")
		os.Chmod("b", 0o700)
		f, _ := os.CreateTemp(".", "")
		os.Remove(f.Name())
		f, _ = os.Open("g")
		f.Chmod(0o600)
	},
	"append": func() {
		f, _ := os.OpenFile("f", os.O_WRONLY|os.O_APPEND, 0)
		f.WriteString("mine\n")
		os.MkdirAll("a/results/mine", 0o777)
		fmt.Println("ready")
		os.Stdin.Read(make([]byte, 1))
		dump(".")
	},

	"command": func() { exec.Command("/bin/sh", "-c", "echo >f").Run() },
	"connect": func() {
		server, _ := net.Listen("tcp", "127.0.0.1:0")
		net.Dial("tcp", server.Addr().String())
	},
	"socket":  func() { net.Listen("unix", "socket") },
	"mkfifo":  func() { unix.Mkfifo("pipe2", 0o666) },
	"pipe":    func() { os.WriteFile("pipe", nil, 0) },
	"xattr":   func() { unix.Setxattr("f", "user.a", []byte("b"), 0) },
	"unknown": func() { unix.Syscall(unix.SYS_IO_URING_SETUP, 0, 0, 0) },
	"setting": func() { os.WriteFile("/proc/self/comm", []byte("x"), 0) },
	"signal":  func() { unix.Kill(os.Getppid(), unix.SIGWINCH) },
	"ioctl": func() {
		f, _ := os.Open("f")
		unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, 0)
	},
	"mapped": func() {
		f, _ := os.Open("f")
		unix.Mmap(int(f.Fd()), 0, 1, unix.PROT_READ, unix.MAP_SHARED)
		os.WriteFile("f", nil, 0)
	},
}

// describe gives all of a file's attributes that are the same for two copies of a tree.
func describe(info fs.FileInfo, err error) string {
	if err != nil {
		return err.Error()
	}
	st := info.Sys().(*syscall.Stat_t)
	text := fmt.Sprint(info.Mode(), " ", st.Uid)
	if !info.IsDir() {
		text += fmt.Sprint(" size ", info.Size(), " links ", st.Nlink)
	}
	if info.ModTime().Year() < 2000 {
		text += fmt.Sprint(" time ", info.ModTime().Unix())
	}
	return text
}

func tree(dir string) string {
	var out strings.Builder
	fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		var content []byte
		if entry != nil && entry.Type().IsRegular() {
			content, _ = os.ReadFile(path)
		}
		target, _ := os.Readlink(path)
		fmt.Fprintf(&out, "%s %s %q %s %v\n", name, describe(os.Lstat(path)), content, target, err)
		return nil
	})
	return out.String()
}

func dump(dir string) { fmt.Print(tree(dir)) }

// randomOperations prints the result of each of a series of operations on a few names. None leaves the working folder.
func randomOperations(r *rand.Rand) {
	top, _ := syscall.Getwd()
	root, _ := os.OpenRoot(".")
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	path := func() string {
		return pick("", "", "", "", "a/", "a/", "b/", "la/", "n/", "a/b/", "./", "a/b/../", top+"/") +
			pick("a", "b", "f", "f", "g", "h", "n", "la", "lf") + pick("", "", "", "", "", "", "", "", "", "", "/", "/.")
	}
	mode := func() fs.FileMode { return []fs.FileMode{0o777, 0o755, 0o700, 0o644, 0o555, 0o600}[r.IntN(6)] }
	open := make([]*os.File, 3)
	for step := range 300 {
		p, q, slot := path(), path(), r.IntN(len(open))
		f := open[slot]
		var result any
		operation := pick("write", "open", "open", "read", "stat", "lstat", "mkdir", "mkdir", "mkdirall", "remove", "removeall", "rename", "rename",
			"exchange", "link", "symlink", "readlink", "truncate", "chmod", "chtimes", "chdir", "list", "glob", "access",
			"fwrite", "fread", "fstat", "fchmod", "flist", "rootwrite", "rootmove", "rootremove")
		switch operation {
		case "write":
			result = os.WriteFile(p, fmt.Append(nil, step), mode())
		case "open":
			flags := r.IntN(3)
			for _, flag := range []int{os.O_CREATE, os.O_EXCL, os.O_TRUNC, os.O_APPEND, unix.O_NOFOLLOW} {
				if r.IntN(4) == 0 {
					flags |= flag
				}
			}
			f.Close()
			open[slot], result = os.OpenFile(p, flags, mode())
		case "read":
			content, err := os.ReadFile(p)
			result = fmt.Sprintf("%q %v", content, err)
		case "stat":
			a, err := os.Stat(p)
			b, _ := os.Stat(q)
			result = fmt.Sprint(describe(a, err), os.SameFile(a, b))
		case "lstat":
			result = describe(os.Lstat(p))
		case "mkdir":
			result = os.Mkdir(p, mode())
		case "mkdirall":
			result = os.MkdirAll(p, 0o777)
		case "remove":
			result = os.Remove(p)
		case "removeall": // which error comes first depends on the order of entries
			result = os.RemoveAll(p) == nil
		case "rename":
			result = syscall.Rename(p, q)
		case "exchange":
			result = unix.Renameat2(unix.AT_FDCWD, p, unix.AT_FDCWD, q, []uint{unix.RENAME_EXCHANGE, unix.RENAME_NOREPLACE}[step%2])
		case "link":
			result = os.Link(p, q)
		case "symlink":
			result = os.Symlink(strings.TrimPrefix(strings.ReplaceAll(p, "../", ""), top+"/"), q)
		case "readlink":
			result = fmt.Sprint(os.Readlink(p))
		case "truncate":
			result = os.Truncate(p, int64(r.IntN(4)))
		case "chmod":
			result = os.Chmod(p, mode())
		case "chtimes":
			result = os.Chtimes(p, time.Time{}, time.Unix(int64(step+1), 0))
		case "chdir":
			err := os.Chdir([]string{p, top}[step%2])
			dir, lost := syscall.Getwd()
			result = fmt.Sprint(err, dir, lost)
		case "list":
			entries, err := os.ReadDir(p)
			result = fmt.Sprint(entries, err)
		case "glob":
			result = fmt.Sprint(filepath.Glob("*/*"))
		case "access":
			result = unix.Access(p, uint32(r.IntN(8)))
		case "fwrite":
			_, result = fmt.Fprint(f, step)
		case "fread":
			content, err := io.ReadAll(io.LimitReader(f, 2))
			result = fmt.Sprintf("%q %v", content, err == nil)
		case "fstat":
			result = describe(f.Stat())
		case "fchmod":
			result = f.Chmod(mode())
		case "flist":
			f.Seek(0, io.SeekStart)
			names, err := f.Readdirnames(-1)
			slices.Sort(names)
			result = fmt.Sprint(names, err)
		case "rootwrite":
			result = root.WriteFile(p, fmt.Append(nil, step), 0o666)
		case "rootmove":
			result = root.Rename(p, q)
		case "rootremove":
			result = root.RemoveAll(p) == nil
		}
		if err, ok := result.(error); ok && err != nil && strings.Contains(p+" "+q+" ", "/ ") {
			result = "fails" // kernels differ in which error a trailing slash takes precedence over
		}
		fmt.Print(strings.ReplaceAll(fmt.Sprintln(step, operation, p, q, slot, "=>", result), top, "TOP"))
	}
	dump(top)
}

// idioms prints the results of what randomOperations does not try.
func idioms() {
	// A file that is published whole, by either method.
	temp, _ := os.CreateTemp(".", "temp")
	temp.WriteString("whole")
	fmt.Println(temp.Chmod(0o644), temp.Sync(), temp.Close(), os.Rename(temp.Name(), "f"))
	if fd, err := unix.Open("a", unix.O_TMPFILE|unix.O_WRONLY, 0o644); err == nil {
		unix.Write(fd, []byte("unnamed"))
		fmt.Println(unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", fd), unix.AT_FDCWD, "a/named", unix.AT_SYMLINK_FOLLOW))
	}
	// A descriptor that is only for reading, opened again for writing.
	g, _ := os.Open("g")
	fmt.Println(os.WriteFile(fmt.Sprint("/dev/fd/", g.Fd()), []byte("again"), 0), os.WriteFile(os.DevNull, []byte("lost"), 0))
	// Shared memory, and a copy by the kernel.
	h, _ := os.OpenFile("a/f", os.O_RDWR, 0)
	memory, _ := unix.Mmap(int(h.Fd()), 0, 1, unix.PROT_WRITE, unix.MAP_SHARED)
	memory[0] = '!'
	unix.Umask(0o027)
	fmt.Println(os.CopyFS("copy", os.DirFS("a")))
	// Many threads, and a folder that takes several reads.
	var all sync.WaitGroup
	failures := make([]error, 8)
	for worker := range failures {
		all.Go(func() {
			for i := range 60 {
				dir := fmt.Sprint("b/a long name for a folder ", worker, i)
				failures[worker] = errors.Join(failures[worker], os.Mkdir(dir, 0o777), os.WriteFile(dir+"/x", make([]byte, i), 0o666))
			}
		})
	}
	all.Wait()
	fmt.Println(errors.Join(failures...))
	dump(".")
	fmt.Println(os.RemoveAll("b"))
	self, _ := os.FindProcess(os.Getpid())
	exe, _ := os.Executable()
	fmt.Println(self.Signal(unix.SIGWINCH), exe, describe(os.Stat("b")))
}
