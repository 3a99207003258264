package find

import (
	"io/fs"
	"syscall"
)

func (i *Info) addInode(full fs.FileInfo) {
	if stat, ok := full.Sys().(*syscall.Stat_t); ok {
		i.Device, i.Inode, i.Changed = uint64(stat.Dev), stat.Ino, stat.Ctimespec.Nano()
	}
}

func (disk) inside(string, int) inside { return listed{} }
