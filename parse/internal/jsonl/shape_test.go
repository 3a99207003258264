package jsonl

import "testing"

func TestShapesTellKeysAndTypesButNoOtherValue(t *testing.T) {
	var shapes Shapes
	for _, known := range []string{
		`{"type":"snapshot","id":1,"at":2}`,
		`{"time":"a","type":"item","payload":{}}`,
		`{"time":"a","side":false,"type":"user"}`,
	} {
		shapes.Add(NewCursor([]byte(known)))
	}
	for record, want := range map[string]bool{
		`{"type":"snapshot","id":7,"at":8}`:            true,
		`{"type":"other","id":1,"at":2}`:               false,
		`{"time":null,"type":"item","payload":[1]}`:    true,
		`{ "time": "b", "type": "item", "payload": 1}`: true,
		`{"time":"a","type":"event","payload":{}}`:     false,
		`{"time":"a","type":"item","payloads":{}}`:     false,
		`{"date":"a","type":"item","payload":{}}`:      false,
		`{"time":"a","side":true,"type":"user"}`:       true,
		`{"time":"a","side":false,"type":"users"}`:     false,
		`{"time":"a"}`: false,
	} {
		if got := shapes.Has(NewCursor([]byte(record))); got != want {
			t.Errorf("the shape of %s is known: %t, want %t", record, got, want)
		}
	}
}
