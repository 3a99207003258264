package view

import "testing"

func TestShortIDsAreUnambiguous(t *testing.T) {
	want := map[string]string{
		"0123456789":    "01234567",
		"aaaaaaaa-1111": "aaaaaaaa-1",
		"aaaaaaaa-2211": "aaaaaaaa-221",
		"aaaaaaaa-2222": "aaaaaaaa-222",
		"bbbbbbbb":      "bbbbbbbb",
		"bbbbbbbbb-1":   "bbbbbbbbb",
		"short":         "short",
		"請求書を直す":        "請求書",
	}
	ids := NewIDs(func() (all []string) {
		for id := range want {
			all = append(all, id, id)
		}
		return all
	})
	for id, short := range want {
		if got := ids.Short(id); got != short {
			t.Errorf("%s is shortened to %s, want %s", id, got, short)
		}
	}
}
