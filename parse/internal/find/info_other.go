//go:build !linux && !darwin

package find

import "io/fs"

func (*Info) addInode(fs.FileInfo) {}

func (disk) describe(_ string, entry fs.DirEntry) (*Info, error) { return InfoOf(entry.Info()) }
