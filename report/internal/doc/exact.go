package doc

import (
	"strconv"
	"time"

	"github.com/convo/convo/parse/transcript"
)

// AppendExact appends a figure, time or boolean as programs read it, with nothing rounded.
func AppendExact(out []byte, c *Cell, zone *time.Location) []byte {
	switch c.Kind {
	case KindMoney, KindFineMoney:
		return append(out, transcript.Money(c.Number).String()...)
	case KindTime:
		return time.UnixMilli(c.Number).In(zone).AppendFormat(out, time.RFC3339Nano)
	case KindBool:
		return strconv.AppendBool(out, c.Number != 0)
	case KindDecimal, KindShare, KindBar:
		return strconv.AppendFloat(out, c.Float, 'f', -1, 64)
	default:
		return strconv.AppendInt(out, c.Number, 10)
	}
}
