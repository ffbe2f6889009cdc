package testserver

import (
	"os"
	"syscall"
)

// rootUnderAnotherID starts a process in a user namespace, where it owns root's files but is not root.
func rootUnderAnotherID(id int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: 0, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
}
