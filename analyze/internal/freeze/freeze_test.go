package freeze

import (
	"reflect"
	"testing"
)

type place struct {
	name string
	at   [2]int64
}

type sums struct {
	Cost      int64
	share     float64
	priced    bool
	zero      *int64
	absent    *place
	byPlace   map[place]*place
	none, few []uint32
	build     func()
}

func TestAValueComesBackWhole(t *testing.T) {
	want := &sums{Cost: -7, share: 0.25, priced: true, zero: new(int64), absent: nil, none: nil, few: []uint32{1, 1 << 31}, byPlace: map[place]*place{
		{"a", [2]int64{1, 2}}: {name: "é"}, {}: nil,
	}}
	data, err := Encode(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode[sums](data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, error %v", got, err)
	}
	for size := range data {
		if _, err := Decode[sums](data[:size]); err == nil {
			t.Errorf("the first %d bytes of %d were taken for the whole", size, len(data))
		}
	}
}

func TestAFunctionIsRefused(t *testing.T) {
	if _, err := Encode(&sums{build: func() {}}); err == nil {
		t.Error("no error")
	}
}
