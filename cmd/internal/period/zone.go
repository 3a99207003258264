package period

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/cmd/internal/smallfile"
)

// Zone returns the time zone that name stands for: an IANA name, an offset, UTC, or local.
func Zone(name string, local *time.Location) (*time.Location, error) {
	switch strings.ToLower(name) {
	case "local":
		return local, nil
	case "utc":
		return time.UTC, nil
	}
	if at, err := time.Parse("Z07:00", name); err == nil {
		_, offset := at.Zone()
		return time.FixedZone(name, offset), nil
	}
	if zone, err := time.LoadLocation(name); err == nil && name != "" {
		return zone, nil
	}
	return nil, errors.New("want an IANA name such as Europe/Berlin, an offset such as +05:30, UTC or local")
}

// LocalZone returns the zone that a value of the TZ variable stands for, or system if it is empty.
// Besides what [Zone] takes, TZ may be the path of a zone file, or a POSIX rule such as JST-9.
func LocalZone(tz string, system *time.Location) (*time.Location, error) {
	name := strings.TrimPrefix(tz, ":")
	if name == "" || name == "/etc/localtime" {
		return system, nil
	}
	if filepath.IsAbs(name) {
		return zoneOfFile(name)
	}
	if zone, err := Zone(name, system); err == nil {
		return zone, nil
	}
	if zone := zoneOfRule(name); zone != nil {
		return zone, nil
	}
	return nil, fmt.Errorf("TZ is %q, which is no time zone; set it to an IANA name such as Asia/Tokyo or a POSIX rule such as JST-9, or give --tz", tz)
}

func zoneOfFile(path string) (zone *time.Location, err error) {
	const maxZoneFileBytes = 1 << 20
	data, err := smallfile.Read(path, maxZoneFileBytes)
	if err == nil {
		zone, err = time.LoadLocationFromTZData(path, data)
	}
	if err != nil {
		return nil, fmt.Errorf("TZ is %q, which is no time zone file: %w", path, err)
	}
	return zone, nil
}

// zoneOfRule returns nil if rule is not a POSIX rule. The standard library parses such a rule only
// as the last line of a zone file (RFC 8536), so it is given a file that holds nothing else.
func zoneOfRule(rule string) *time.Location {
	// The library would take any text for the zone's abbreviation, even a mistyped "Etc/GMT+15".
	if !regexp.MustCompile(`^([A-Za-z]{3,}|<[^>]+>)[-+]?\d`).MatchString(rule) {
		return nil
	}
	// The header ends in six counts, of which the last two say: one kind of local time, and one
	// byte of names. Those seven bytes are left zero, which is UTC with an empty name.
	header := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	header = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(header, 1), 1)
	section := slices.Concat(header, make([]byte, 7))
	zone, err := time.LoadLocationFromTZData(rule, slices.Concat(section, section, []byte("\n"+rule+"\n")))
	if err != nil {
		return nil
	}
	// The library falls back on the unnamed UTC if it cannot parse the rule.
	if abbreviation, _ := time.Unix(0, 0).In(zone).Zone(); abbreviation == "" {
		return nil
	}
	return zone
}
