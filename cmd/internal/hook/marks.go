package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const markLifetime = 30 * 24 * time.Hour

// A mark stands for something that has happened, such as the blocking of one prompt. It is a hash.
type mark string

func markOf(words ...string) mark {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return mark(hex.EncodeToString(sum[:]))
}

// marks is the hook's memory: a folder with an empty file for each mark. Creating a file is atomic, so
// hooks that run at once need no lock, and neither a busy history nor the lack of one matters.
type marks struct {
	// dir is empty for a user without a home.
	dir string
}

func marksIn(dataDir string) marks {
	if dataDir == "" {
		return marks{}
	}
	return marks{filepath.Join(dataDir, "hook")}
}

func (m marks) has(wanted mark) bool {
	_, err := os.Lstat(filepath.Join(m.dir, string(wanted)))
	return m.dir != "" && err == nil
}

// add records a mark. Of all the runs that add the same one, exactly one is told that it did.
func (m marks) add(next mark) (added bool, err error) {
	if m.dir == "" {
		return false, errors.New("there is no home folder; set CONVO_DATA_DIR")
	}
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return false, err
	}
	file, err := os.OpenFile(filepath.Join(m.dir, string(next)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	// The new file tells the time by the same clock as the old ones, even on a network drive.
	if info, err := file.Stat(); err == nil {
		m.removeBefore(info.ModTime().Add(-markLifetime))
	}
	return true, nil
}

// removeBefore removes old marks. What it cannot remove is left for the next time.
func (m marks) removeBefore(cutoff time.Time) {
	entries, _ := os.ReadDir(m.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) && len(entry.Name()) == hex.EncodedLen(sha256.Size) {
			_ = os.Remove(filepath.Join(m.dir, entry.Name()))
		}
	}
}
