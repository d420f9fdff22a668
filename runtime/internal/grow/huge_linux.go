package grow

import "syscall"

// adviseHuge is only advice, so it does not matter if the kernel refuses it.
func adviseHuge(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
