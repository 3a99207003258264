package jsonl

import (
	"slices"
	"unicode/utf8"
)

// A String is a view of a JSON string in the cursor's data. Bad UTF-8 and lone surrogates are no
// fault: they decode to U+FFFD.
type String struct {
	// Raw is what stands between the quotes, still escaped.
	Raw []byte
	// Size is the length in bytes once escapes are decoded. A byte of bad UTF-8 counts as one.
	Size int
	// Newlines is the number of line feeds.
	Newlines int
}

// IsZero reports whether s is empty or was no string at all. Only the latter has a nil Raw.
func (s String) IsZero() bool { return len(s.Raw) == 0 }

// Is reports whether s decodes to text.
func (s String) Is(text string) bool {
	return s.Size == len(text) && s.HasPrefix(text)
}

// HasPrefix reports whether s, decoded, begins with prefix.
func (s String) HasPrefix(prefix string) bool {
	if s.Size < len(prefix) {
		return false
	}
	raw := s.Raw
	if len(raw) == s.Size {
		return string(raw[:len(prefix)]) == prefix
	}
	for prefix != "" {
		if raw[0] != '\\' {
			if raw[0] != prefix[0] {
				return false
			}
			raw, prefix = raw[1:], prefix[1:]
			continue
		}
		r, width := unescape(raw)
		var buf [utf8.UTFMax]byte
		n := min(utf8.EncodeRune(buf[:], r), len(prefix))
		if string(buf[:n]) != prefix[:n] {
			return false
		}
		raw, prefix = raw[width:], prefix[n:]
	}
	return true
}

// Bytes returns the decoded text, which is Raw itself when nothing needs decoding.
func (s String) Bytes() []byte {
	if len(s.Raw) == s.Size && (isShortASCII(s.Raw) || utf8.Valid(s.Raw)) {
		return s.Raw
	}
	return s.Append(make([]byte, 0, s.Size), -1)
}

// String returns a copy of the decoded text.
func (s String) String() string { return string(s.Bytes()) }

// Append adds the decoded text to dst. Unless limit is negative, it stops between two characters
// soon after it has added more than limit bytes, so a caller can tell that there was more.
func (s String) Append(dst []byte, limit int) []byte {
	raw := s.Raw
	if limit < 0 || limit > len(raw)*utf8.UTFMax {
		dst, limit = slices.Grow(dst, s.Size), len(raw)*utf8.UTFMax
	}
	for full := len(dst) + limit; len(raw) > 0 && len(dst) <= full; {
		if n := asciiRun(raw[:min(len(raw), full+1-len(dst))]); n > 0 {
			dst, raw = append(dst, raw[:n]...), raw[n:]
			continue
		}
		if raw[0] == '\\' && raw[1] != 'u' {
			dst, raw = append(dst, shortEscapes[raw[1]]), raw[2:]
			continue
		}
		r, width := utf8.DecodeRune(raw)
		if r == '\\' {
			r, width = unescape(raw)
		}
		dst, raw = utf8.AppendRune(dst, r), raw[width:]
	}
	return dst
}
