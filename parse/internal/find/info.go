package find

import "io/fs"

// Info is what the file system says of a file. A walk keeps one for every file, and an [fs.FileInfo]
// is five times the size.
type Info struct {
	Mode fs.FileMode
	Size int64
	// Modified and Changed are the times of the content and of the inode, in nanoseconds. No program
	// can set the second one back.
	Modified, Changed int64
	// Device and Inode name the file. They and Changed are 0 where the system does not tell them.
	Device, Inode uint64
}

// InfoOf takes the results of a call such as [os.Stat], and returns nil with an error.
func InfoOf(full fs.FileInfo, err error) (*Info, error) {
	if err != nil {
		return nil, err
	}
	info := &Info{Mode: full.Mode().Type(), Size: full.Size(), Modified: full.ModTime().UnixNano()}
	info.addInode(full)
	return info, nil
}

// isFolder is false for nil.
func (i *Info) isFolder() bool { return i != nil && i.Mode.IsDir() }
