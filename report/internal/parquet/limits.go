package parquet

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/parse/transcript"
)

// WriteLimits adds windows to a folder, each under the day in a zone on which it was last read. A stored window is
// replaced unless it has the later reading. user fills in for windows that name none.
func WriteLimits(windows []limits.Window, zone *time.Location, source, user string, folder Folder) error {
	if len(windows) == 0 {
		return nil
	}
	t := newTable[limitRow](folder, "limits")
	byDay, err := t.readAll()
	if err != nil {
		return err
	}
	changed := map[string]bool{}
	for i := range windows {
		row := limitRowOf(&windows[i], source, user)
		if day, at := findWindow(byDay, &row); at >= 0 {
			if stored := byDay[day][at]; stored == row || stored.Read > row.Read {
				continue
			}
			byDay[day], changed[day] = slices.Delete(byDay[day], at, at+1), true
		}
		day := dayOf(row.Read, zone)
		byDay[day], changed[day] = append(byDay[day], row), true
	}
	for _, day := range slices.Sorted(maps.Keys(changed)) {
		if err := t.replace(day, byDay[day]); err != nil {
			return err
		}
	}
	return nil
}

func limitRowOf(w *limits.Window, source, user string) limitRow {
	return limitRow{
		Source: source, User: validText(cmp.Or(w.User, user)), Agent: validText(w.Agent), Account: validText(w.Account),
		Name: validText(w.Name), Minutes: int32(w.Minutes), Plan: validText(w.Plan),
		Start: int64(w.Start), Resets: int64(w.Resets), Used: w.Used, Read: int64(w.Read), Hit: int64(w.Hit),
	}
}

func dayOf(millis int64, zone *time.Location) string {
	if millis == 0 {
		return ""
	}
	return time.UnixMilli(millis).In(zone).Format(time.DateOnly)
}

// findWindow returns where a row's window is stored, or an index of -1.
func findWindow(byDay map[string][]limitRow, row *limitRow) (day string, at int) {
	for day, rows := range byDay {
		if at := slices.IndexFunc(rows, row.isSameWindow); at >= 0 {
			return day, at
		}
	}
	return "", -1
}

func (r *limitRow) isSameWindow(other limitRow) bool {
	if r.User != other.User || r.Agent != other.Agent || r.Account != other.Account || r.Name != other.Name || r.Minutes != other.Minutes {
		return false
	}
	if r.Resets == 0 && other.Resets == 0 {
		// With no reset to go by, readings that lie within one window's length are of one window.
		return max(r.Read-other.Read, other.Read-r.Read) <= int64(r.Minutes)*time.Minute.Milliseconds()
	}
	return max(r.Resets-other.Resets, other.Resets-r.Resets) <= int64(transcript.ResetDrift)
}
