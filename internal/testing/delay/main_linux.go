// Delay takes a time and the names of two tun devices, and gives each packet that is sent to one to the other, that much later.
// It stands in for a long cable where the kernel has no netem. It makes the devices, and prints a line once they are there.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// inFlight is more packets than TCP will send unanswered.
const inFlight = 1 << 14

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: delay TIME DEVICE DEVICE")
	}
	delay, err := time.ParseDuration(os.Args[1])
	check(err)
	a, b := create(os.Args[2]), create(os.Args[3])
	fmt.Println("ready")
	go relay(a, b, delay)
	relay(b, a, delay)
}

func check(err error) {
	if err != nil {
		log.Fatal("delay: ", err)
	}
}

func create(name string) *os.File {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	check(err)
	request, err := unix.NewIfreq(name)
	check(err)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	check(unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	return os.NewFile(uintptr(fd), name)
}

func relay(from, to *os.File, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	cable := make(chan packet, inFlight)
	go func() {
		for p := range cable {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // A device that is down loses it, as a network would.
		}
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		check(err)
		cable <- packet{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
	}
}
