package launch

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/iotest"
)

// However a launcher garbles a stream, the frames that are read are the first that were written.
func TestFramesArriveExactlyOrNotAtAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var stream, said bytes.Buffer
		w, bodies := frameWriter{to: &stream}, make([][]byte, 1+random.IntN(5))
		for i := range bodies {
			bodies[i] = bytes.Repeat([]byte{byte(random.IntN(2))}, random.IntN(40))
			stream.WriteString("a warning\x00\n")
			if err := w.write(outputFrame, bodies[i]); err != nil {
				t.Fatal(err)
			}
		}
		data, harm := stream.Bytes(), random.IntN(4)
		from := random.IntN(len(data))
		to := from + 1 + random.IntN(len(data)-from)
		switch harm {
		case 1:
			data = slices.Concat(data[:to], data[from:])
		case 2:
			data = slices.Concat(data[:from], data[to:])
		case 3:
			data[from]++
		}
		r := frameReader{from: bufio.NewReader(iotest.OneByteReader(bytes.NewReader(data))), stray: &said}
		read := 0
		kind, body, err := r.read()
		for ; err == nil; kind, body, err = r.read() {
			if read == len(bodies) || kind != outputFrame || !bytes.Equal(body, bodies[read]) {
				t.Fatalf("frame %d of %q is %q", read, data, body)
			}
			read++
		}
		if harm == 0 && (read != len(bodies) || err != io.EOF || said.Len() != len(bodies)*len("a warning\x00\n")) {
			t.Fatalf("read %d frames and %q from %q, and then %v", read, &said, data, err)
		}
	}
}

func TestAdoptKeepsAHostsOwnValues(t *testing.T) {
	t.Setenv("OWN", "here")
	for _, name := range []string{"LACKED", "GOGC"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	Adopt([]string{"OWN=there", "LACKED=a=b", "GOGC=5", ""})
	if got := os.ExpandEnv("$OWN,$LACKED,$GOGC"); got != "here,a=b," {
		t.Errorf("got %s", got)
	}
}
