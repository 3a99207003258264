//go:build !linux && !darwin

package find

import "io/fs"

func (*Info) addInode(fs.FileInfo) {}

func (disk) inside(string, int) inside { return listed{} }
