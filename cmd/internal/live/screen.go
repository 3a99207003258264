package live

import (
	"cmp"
	"io"
	"strings"

	"github.com/convo/convo/report"
)

const (
	enterScreen = "\x1b[?1049h\x1b[?25l"
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	// While a frame is drawn, a line that is too long is cut and does not push the rest down.
	beginFrame = "\x1b[?7l\x1b[H"
	endFrame   = "\x1b[J\x1b[H\x1b[?7h"
	eraseRest  = "\x1b[K"
)

// A screenSize is that of a terminal. Zeros stand for the usual 80 by 24.
type screenSize struct{ Columns, Rows int }

// A screen shows dashboards on a terminal's alternate screen.
type screen struct {
	Out   io.Writer
	Style report.Options

	entered bool
	frame   string
	size    screenSize
}

// draw writes over the last frame, in one write and without clearing it, so nothing flickers. It
// writes nothing if the frame and the size are as they were.
func (s *screen) draw(d *dashboard, size screenSize) error {
	style := s.Style
	// Erasing from the last column would erase that column too.
	style.Width = max(1, cmp.Or(size.Columns, 80)-1)
	lines, err := d.fit(style, cmp.Or(size.Rows, 24))
	if err != nil {
		return err
	}
	frame := beginFrame + strings.Join(lines, eraseRest+"\r\n") + endFrame
	if frame == s.frame && size == s.size {
		return nil
	}
	s.frame, s.size = frame, size
	if !s.entered {
		s.entered, frame = true, enterScreen+frame
	}
	_, err = io.WriteString(s.Out, frame)
	return err
}

// Close gives the terminal back as it was.
func (s *screen) Close() error {
	if !s.entered {
		return nil
	}
	s.entered, s.frame = false, ""
	_, err := io.WriteString(s.Out, leaveScreen)
	return err
}
