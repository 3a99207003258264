//go:build !linux && !darwin && !windows

package find

import "io/fs"

func (disk) listsStale(string) bool { return false }

func refreshed(_ string, cached fs.FileInfo) fs.FileInfo { return cached }
