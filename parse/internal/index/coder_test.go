package index

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// notInBlob lists the fields that are never stored, and the pools, whose pages are stored apart.
var notInBlob = []string{"Thread.Messages", "Thread.Tasks", "ToolKind.Bucket", "ToolKind.Label", "Thread.IDs", "Thread.Texts"}

// fill gives every field under v a value that is not zero and differs from its neighbours'.
func fill(t testing.TB, v reflect.Value, next *int) {
	*next++
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString("é" + strconv.Itoa(*next))
	case reflect.Float64:
		v.SetFloat(float64(*next) + 0.25)
	case reflect.Int, reflect.Int32, reflect.Int64:
		v.SetInt(int64(*next) * int64(1-*next%2*2))
	case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		v.SetUint(math.MaxUint64 - uint64(*next%255))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), next)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(t, v.Index(0), next)
		fill(t, v.Index(1), next)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && !slices.Contains(notInBlob, v.Type().Name()+"."+field.Name) {
				fill(t, value, next)
			}
		}
	default:
		t.Fatalf("the coder has no way to store a %s", v.Type())
	}
}

func filled[T any](t testing.TB) *T {
	value := new(T)
	fill(t, reflect.ValueOf(value).Elem(), new(int))
	return value
}

// firstDifference names the first field in which two values differ.
func firstDifference(name string, a, b reflect.Value) string {
	switch {
	case reflect.DeepEqual(a.Interface(), b.Interface()):
		return ""
	case a.Kind() == reflect.Pointer:
		return firstDifference(name, a.Elem(), b.Elem())
	case a.Kind() == reflect.Slice && a.Len() == b.Len():
		for i := range a.Len() {
			if found := firstDifference(name, a.Index(i), b.Index(i)); found != "" {
				return found
			}
		}
	case a.Kind() == reflect.Struct:
		for i := range a.NumField() {
			if !a.Type().Field(i).IsExported() {
				continue
			}
			if found := firstDifference(name+"."+a.Type().Field(i).Name, a.Field(i), b.Field(i)); found != "" {
				return found
			}
		}
	}
	return name
}

func assertRoundTrip[T any](t *testing.T, want *T, fields func(*coder, *T)) {
	t.Helper()
	got := new(T)
	if err := decode(encode(want, fields, nil), got, fields); err != nil {
		t.Fatal(err)
	}
	if field := firstDifference(reflect.TypeFor[T]().Name(), reflect.ValueOf(want), reflect.ValueOf(got)); field != "" {
		t.Errorf("%s is not stored: add it at the end of its record's function", field)
	}
}

func TestEveryFieldIsStored(t *testing.T) {
	assertRoundTrip(t, filled[transcript.Transcript](t), (*coder).transcript)
	assertRoundTrip(t, filled[Header](t), (*coder).header)
}

func TestLongTablesWithColumnsOfEveryWidth(t *testing.T) {
	thread := new(transcript.Thread)
	for i := range 64*blockRows + 1 {
		var at transcript.Time
		if i%7 != 0 {
			at = 1_800_000_000_000 + transcript.Time(i/2*(i%5-2))
		}
		thread.Calls = append(thread.Calls, transcript.Call{
			Key: transcript.KeyOf([]byte{byte(i)}), Time: at, Turn: int32(i%3 - 1), Stated: math.MinInt64 * transcript.Money(i%2),
			Usage: transcript.Usage{Input: int64(i%2) << (i / blockRows), Output: math.MaxInt64 >> (i / blockRows) * int64(i%3-1)},
		})
		thread.Arrivals = append(thread.Arrivals, transcript.Arrival{})
		thread.Tools = append(thread.Tools, transcript.ToolUse{Time: at, Target: math.MaxUint32})
	}
	assertRoundTrip(t, thread, (*coder).thread)
}

func TestRecordsCanGainFields(t *testing.T) {
	type item struct {
		Old   int
		Name  string
		Time  transcript.Time
		Key   transcript.Key
		Items []int
	}
	older := func(c *coder, items *[]item) { list(c, items, func(c *coder, v *item) { number(c, &v.Old) }) }
	newer := func(c *coder, items *[]item) {
		list(c, items, func(c *coder, v *item) {
			number(c, &v.Old)
			c.string(&v.Name)
			number(c, &v.Time)
			c.key(&v.Key)
			list(c, &v.Items, number)
		})
	}
	items := *filled[[]item](t)
	want := []item{{Old: items[0].Old}, {Old: items[1].Old}}
	for name, way := range map[string][2]func(*coder, *[]item){"old blob": {older, newer}, "new blob": {newer, older}} {
		var got []item
		if err := decode(encode(&items, way[0], nil), &got, way[1]); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestTablesCanGainColumns(t *testing.T) {
	type row struct{ Old, New int }
	older := func(c *coder, rows *[]row) { table(c, rows, func(c *coder, v *row) { number(c, &v.Old) }) }
	newer := func(c *coder, rows *[]row) {
		table(c, rows, func(c *coder, v *row) {
			number(c, &v.Old)
			number(c, &v.New)
		})
	}
	var rows, want []row
	for i := range 2 * blockRows {
		rows, want = append(rows, row{i, -i}), append(want, row{Old: i})
	}
	for name, way := range map[string][2]func(*coder, *[]row){"old blob": {older, newer}, "new blob": {newer, older}} {
		var got []row
		if err := decode(encode(&rows, way[0], nil), &got, way[1]); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s is misread: %v", name, err)
		}
	}
}

func TestAnyChangedOrMissingByteIsDamage(t *testing.T) {
	sound := encode(filled[transcript.Transcript](t), (*coder).transcript, nil)
	for i := range sound {
		changed := slices.Clone(sound)
		changed[i] ^= 1 << (i % 8)
		for _, data := range [][]byte{changed, sound[:i]} {
			if err := decode(data, new(transcript.Transcript), (*coder).transcript); !errors.Is(err, ErrDamaged) {
				t.Fatalf("at byte %d: got %v, want damage", i, err)
			}
		}
	}
}

// FuzzDecode gives any bytes a true checksum, so that only the bounds checks stand in their way.
func FuzzDecode(f *testing.F) {
	sound := encode(filled[transcript.Transcript](f), (*coder).transcript, nil)
	f.Add(sound[:len(sound)-checksumSize])
	f.Fuzz(func(t *testing.T, body []byte) {
		var first transcript.Transcript
		if decode(seal(slices.Clone(body)), &first, (*coder).transcript) != nil {
			return
		}
		if err := decode(encode(&first, (*coder).transcript, nil), new(transcript.Transcript), (*coder).transcript); err != nil {
			t.Errorf("what was read cannot be stored again: %v", err)
		}
	})
}
