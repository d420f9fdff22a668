// Reads the members of a tar and of a zip archive, and leaves some of them early.
package main

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func pack(text []byte) {
	tarred, _ := os.Create("all.tar")
	zipped, _ := os.Create("all.zip")
	t, z := tar.NewWriter(tarred), zip.NewWriter(zipped)
	for _, name := range []string{"a", "b", "c"} {
		t.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
		t.Write(text)
		member, _ := z.Create(name)
		member.Write(text)
	}
	fmt.Println(t.Close(), z.Close(), tarred.Close(), zipped.Close())
}

func main() {
	text, _ := io.ReadAll(os.Stdin)
	pack(text)
	counts := map[string]int{}
	f, _ := os.Open("all.tar")
	for members := tar.NewReader(f); ; {
		header, err := members.Next()
		if err != nil {
			break
		}
		for lines := bufio.NewScanner(members); lines.Scan(); { // want keyed
			name, value, _ := strings.Cut(lines.Text(), ";")
			if header.Name == "b" && strings.HasSuffix(value, ".7") {
				break
			}
			counts[header.Name+name]++
		}
	}
	archive, _ := zip.OpenReader("all.zip")
	defer archive.Close()
	for _, member := range archive.File {
		r, _ := member.Open()
		for lines := bufio.NewScanner(r); lines.Scan(); { // want keyed
			name, _, _ := strings.Cut(lines.Text(), ";")
			counts[name]++
		}
		r.Close()
	}
	fmt.Println(counts)
}
