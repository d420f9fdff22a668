package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var harmlessHere []uint32

// modernise has nothing to do: this architecture has none of the older calls.
func modernise(number int32, a arguments) (int32, arguments) { return number, a }
