// Package smallfile reads the files that convo holds in memory whole, such as settings and prices.
package smallfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A TooLargeError is the limit, in bytes, that a file went past.
type TooLargeError int64

func (limit TooLargeError) Error() string {
	return fmt.Sprintf("larger than the limit of %d MiB", int64(limit)>>20)
}

// Read returns the contents of a file of at most limit bytes, which is a whole number of MiB. It
// stops reading at the limit, so an endless pipe or device is refused as quickly as a huge file.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: TooLargeError(limit)}
	}
	return data, nil
}
