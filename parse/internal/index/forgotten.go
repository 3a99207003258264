package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// The keys of forgotten conversations are kept twice: in the history, and in a small list beside it.
// The list is written first. So a key that only the list has is one whose erasure was cut short, or
// whose record in the history was damaged, and in both cases the next run erases it.

const (
	listSuffix = ".forgotten"
	listLine   = "%016x %016x"
)

// ListedForgotten returns the keys in the list beside the history at path.
func ListedForgotten(path string) ([]transcript.Key, error) {
	text, err := os.ReadFile(path + listSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var keys []transcript.Key
	for line := range strings.SplitSeq(string(text), "\n") {
		var key transcript.Key
		// A line that a full disk cut short is passed over.
		if _, err := fmt.Sscanf(line, listLine, &key.Hi, &key.Lo); err == nil && line == fmt.Sprintf(listLine, key.Hi, key.Lo) {
			keys = append(keys, key)
		}
	}
	return keys, err
}

// ListForgotten adds keys to the list beside the history at path. It appends, so that many convos
// may do so at once.
func ListForgotten(path string, keys []transcript.Key) error {
	if len(keys) == 0 {
		return nil
	}
	var lines []byte
	for _, key := range keys {
		lines = fmt.Appendf(lines, "\n"+listLine, key.Hi, key.Lo)
	}
	file, err := os.OpenFile(path+listSuffix, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
